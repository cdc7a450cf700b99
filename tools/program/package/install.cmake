# What `cmake --install` and `cpack` deliver beside the engine's libraries. Plots, studies and
# lessons are inside the program, so it has no data directory to find.
install(TARGETS collatzbench)
if(TARGET collatzbench-mpi)
  install(TARGETS collatzbench-mpi)
endif()

# The launcher builds this one target, which therefore brings all that is installed.
add_dependencies(collatzbench hailstone hailstone_shared)

# The program writes its own man page and completions, from its tables of options.
function(install_generated kind file destination)
  add_custom_command(TARGET collatzbench POST_BUILD COMMAND collatzbench generate ${kind} > ${file})
  get_filename_component(name ${destination} NAME)
  get_filename_component(directory ${destination} DIRECTORY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${directory} RENAME ${name})
endfunction()

install_generated(man collatzbench.1 ${CMAKE_INSTALL_MANDIR}/man1/collatzbench.1)
install_generated(bash collatzbench.bash
                  ${CMAKE_INSTALL_DATADIR}/bash-completion/completions/collatzbench)
# Debian's zsh looks in vendor-completions for packages, and in site-functions under /usr/local.
install_generated(zsh collatzbench.zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions/_collatzbench)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/collatzbench.zsh RENAME _collatzbench
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The collatzbench project")
set(CPACK_PACKAGE_DESCRIPTION
    "Compares filesystems and journal settings under database workloads,
with checked answers, confidence intervals, plots and lessons.
Includes hailstone, its storage engine, as a C library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "fis-gtm, postgresql, xfsprogs, btrfs-progs, jfsutils, openmpi-bin")
include(CPack)
