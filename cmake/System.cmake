# Chooses the operating system's linker options and sources.

include(${CMAKE_CURRENT_LIST_DIR}/systems/${CMAKE_SYSTEM_NAME}.cmake OPTIONAL RESULT_VARIABLE ported)
if(NOT ported)
  message(FATAL_ERROR "Footpath has not been ported to ${CMAKE_SYSTEM_NAME}. "
    "docs/guide/development.md lists what a port needs.")
elseif(NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(FATAL_ERROR "Footpath needs a 64-bit system.")
endif()
