cmake_minimum_required(VERSION 3.18...3.31)
project(planecut LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

option(PLANECUT_WERROR "Treat compiler warnings as errors" OFF)
option(PLANECUT_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

find_package(Threads REQUIRED)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cpp)
file(GLOB bindings CONFIGURE_DEPENDS core/bindings/*.cpp)
list(REMOVE_ITEM sources ${bindings})

add_library(core STATIC ${sources})
target_include_directories(core PUBLIC core)
target_link_libraries(core PUBLIC Threads::Threads)
# Parsing these takes as long as compiling most files.
set(standard_headers <algorithm> <array> <chrono> <cmath> <functional> <memory> <numeric> <ranges> <thread> <vector>)
target_precompile_headers(core PRIVATE ${standard_headers})
# The predicates' error bounds assume that each operation rounds once, as written.
target_compile_options(core PUBLIC -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow)
if(PLANECUT_WERROR)
  target_compile_options(core PUBLIC -Werror)
endif()
if(PLANECUT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(core PUBLIC ${sanitizers} -O1 -g1 -UNDEBUG -D_GLIBCXX_ASSERTIONS)
  target_link_options(core PUBLIC ${sanitizers})
endif()

# nanobind counts on Python.h for `stderr`, which the stable ABI leaves out.
if(SKBUILD_SABI_COMPONENT)
  add_compile_options("SHELL:-include cstdio")
endif()

# Each binding file is one module of planecut._core, so a command loads only what it runs.
foreach(binding ${bindings})
  get_filename_component(name ${binding} NAME_WE)
  nanobind_add_module(${name} STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN planecut ${binding})
  target_link_libraries(${name} PRIVATE core)
  install(TARGETS ${name} LIBRARY DESTINATION planecut/_core)
endforeach()
