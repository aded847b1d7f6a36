cmake_minimum_required(VERSION 3.16)
project(map_msgs)
include(../interfaces.cmake)
