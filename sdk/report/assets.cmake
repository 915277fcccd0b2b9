# Puts the report's page and Chart.js into the library, so that a report needs no other file.

# Sets `out` to the files' text, one after another.
function(footpath_read_assets out)
  set(text "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/page)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} part)
    string(APPEND text "${part}")
  endforeach()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

footpath_read_assets(report_html report.html)
footpath_read_assets(index_html index.html)
footpath_read_assets(style report.css)
footpath_read_assets(script
  elements.js names.js times.js charts.js traffic.js busiest.js paths.js search.js explorer.js
  placements.js groups.js interests.js models.js imports.js main.js)
footpath_read_assets(chart_library ${FOOTPATH_CHART_JS})
configure_file(${CMAKE_CURRENT_LIST_DIR}/assets.cpp.in report_assets.cpp @ONLY)
target_sources(footpath_sdk PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report_assets.cpp)
