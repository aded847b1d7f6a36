name: Rust
description: Installs Rust with rustup. The version is fixed, because each new Clippy brings new warnings.

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs |
          sh -s -- -y --default-toolchain 1.95.0 --profile minimal --component clippy,rustfmt
        echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
