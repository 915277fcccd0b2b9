// The reserved name .invalid is no host, and no one can take it. See docs/guide/install.md.
module footpath.invalid/footpath

go 1.23
