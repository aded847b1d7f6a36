cmake_minimum_required(VERSION 3.16)
project(bond)
include(../interfaces.cmake)
