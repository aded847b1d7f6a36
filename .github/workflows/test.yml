name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  ros:
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, lyrical]
    runs-on: ubuntu-24.04
    container:
      image: ros:${{ matrix.distro }}-ros-base
      # Docker's 64 MB is little for Fast DDS with several nodes and large maps.
      options: --shm-size 1g
    timeout-minutes: 60
    env:
      DEBIAN_FRONTEND: noninteractive
    steps:
      - uses: actions/checkout@v5
      - name: Install the package's dependencies and Nav2
        # The image's ROS packages may be older than those that Nav2 was built against.
        run: |
          apt-get update
          apt-get upgrade --yes
          apt-get install --yes --no-install-recommends curl "ros-$ROS_DISTRO-nav2-bringup"
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths . --ignore-src --skip-keys cargo -y
      - uses: ./.github/actions/rust
      - name: Build, and make sure that no test will be skipped for want of Nav2
        run: |
          source /opt/ros/${{ matrix.distro }}/setup.bash
          for package in nav2_bringup nav2_planner ros2launch; do
            scripts/with-ros ros2 pkg prefix "$package"
          done
          test -f ".ros/$ROS_DISTRO/install/lib/libastar_planner_plugin.so"
      - name: Test
        run: |
          source /opt/ros/${{ matrix.distro }}/setup.bash
          scripts/test

  kilted:
    runs-on: ubuntu-24.04
    container: ros:kilted-ros-base
    timeout-minutes: 30
    env:
      DEBIAN_FRONTEND: noninteractive
    steps:
      - uses: actions/checkout@v5
      - name: Install the package's dependencies and Nav2's planner server
        run: |
          apt-get update
          apt-get upgrade --yes
          apt-get install --yes --no-install-recommends curl python3-venv ros-kilted-nav2-planner
          rosdep update --rosdistro kilted
          rosdep install --from-paths . --ignore-src --skip-keys cargo -y
      - uses: ./.github/actions/rust
      - name: Build without the nodes, and test the plugin
        run: |
          source /opt/ros/kilted/setup.bash
          scripts/with-ros astar plan
          scripts/test ros tests/ros/test_plugin.py

  arm:
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/rust
      - run: cargo test --locked
