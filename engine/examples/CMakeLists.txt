# A project of its own, which finds an installed hailstone as any other would.
cmake_minimum_required(VERSION 3.16)
project(transfer LANGUAGES C)

find_package(hailstone 1 REQUIRED)

add_executable(transfer transfer.c)
target_link_libraries(transfer PRIVATE hailstone::hailstone_shared)

add_executable(transfer_static transfer.c)
target_link_libraries(transfer_static PRIVATE hailstone::hailstone)
