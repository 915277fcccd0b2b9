# A relocatable tree, and the .deb made from it. Nothing installed holds an absolute path.
# The component "runtime" is what a program needs to run; "development" is what it needs to build.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Footpath)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
footpath_find_libraries_in(footpath_cli ${bin_to_lib})
set_target_properties(footpath_cli PROPERTIES EXPORT_NAME cli)
set_target_properties(footpath_plugin PROPERTIES EXPORT_NAME plugin)
# A project in C alone has no C++ compiler to ask.
target_compile_features(footpath_plugin INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)

install(TARGETS footpath footpath_cli footpath_plugin EXPORT Footpath
  RUNTIME COMPONENT runtime
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

get_target_property(plugins footpath_plugins MANUALLY_ADDED_DEPENDENCIES)
if(plugins)
  install(TARGETS ${plugins}
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/${FOOTPATH_PLUGIN_FOLDER} COMPONENT runtime)
endif()

install(DIRECTORY capi/include/ sdk/include/ TYPE INCLUDE COMPONENT development)
install(EXPORT Footpath NAMESPACE Footpath:: FILE FootpathConfig.cmake
  DESTINATION ${package_folder} COMPONENT development)
# The ABI only grows, so any later version will do.
write_basic_package_version_file(FootpathConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/FootpathConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT development)

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/footpath.pc.in footpath.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/footpath.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME footpath)
  set(CPACK_PACKAGE_VENDOR Footpath)
  set(CPACK_PACKAGE_CONTACT "The Footpath project")
  set(CPACK_PACKAGE_DESCRIPTION "Learns from access logs or events what a person should see next.
A library, a command and one SQLite file; there is no server to run.")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # CPack can write this file, but then warns of each plugin.
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/shlibs)
  file(GENERATE OUTPUT ${CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA} CONTENT
    "libfootpath $<TARGET_PROPERTY:footpath,SOVERSION> footpath (>= ${PROJECT_VERSION})\n")
  include(CPack)
endif()
