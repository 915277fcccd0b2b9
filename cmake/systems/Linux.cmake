# What the build needs to know of Linux and its linkers. Another system gets a file like this one.

# The folders of sdk/platform/ that implement its headers here.
set(FOOTPATH_PLATFORM_FOLDERS posix linux)

# Lets `target` export only the symbols that the file `map` lists.
function(footpath_limit_exports target map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${map})
endfunction()

function(footpath_never_unload target)
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
endfunction()

# Once installed, `target` finds its libraries in `folder`, which is relative to its own.
function(footpath_find_libraries_in target folder)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${folder}")
endfunction()
