# shellcheck shell=bash
# Sourced by the scripts. Each `need_` function installs a tool if it is missing, and puts it on PATH.
# Tools go into the user's cache folder, so that a fresh clone reuses them.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

cache="${XDG_CACHE_HOME:-$HOME/.cache}/logfall"
mkdir -p "$cache"
PATH="$cache/cargo/bin:$PATH:$HOME/.cargo/bin"

have() { command -v "$1" > /dev/null; }
say() { echo "==> $*" >&2; }
fail() { echo "error: $*" >&2 && exit 1; }

# conda_env NAME PACKAGE...: makes the environment $cache/NAME, unless it is there and complete.
conda_env() {
  local prefix="$cache/$1"
  shift
  if [[ "$(cat "$prefix/.packages" 2> /dev/null)" != "$*" ]]; then
    have micromamba || return 1
    say "installing $*"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2 || return 1
    echo "$*" > "$prefix/.packages"
  fi
}

# need_program PROGRAM CONDA_PACKAGE
need_program() {
  have "$1" && return
  conda_env "tool-$1" "$2" || fail "$1 is needed. Install it, or install micromamba and run this again."
  PATH="$PATH:$cache/tool-$1/bin"
}

apt_install() {
  local sudo=()
  have apt-get || return 1
  [[ $EUID == 0 ]] || sudo=(sudo)
  say "installing $*"
  "${sudo[@]}" apt-get update -qq >&2 && "${sudo[@]}" apt-get install -y -qq --no-install-recommends "$@" >&2
}

has_wasm_target() {
  have rustc && [[ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown 2> /dev/null)" ]]
}

need_rust() {
  has_wasm_target && return
  # rustup hangs where its server cannot be reached, so it gets a short while, and only once.
  if [[ ! -e "$cache/rust/.packages" ]] && have rustup; then
    say "adding Rust's WebAssembly target"
    perl -e 'alarm 40; exec @ARGV' rustup target add wasm32-unknown-unknown >&2 || true
    has_wasm_target && return
  fi
  conda_env rust rust=1.96 rust-std-wasm32-unknown-unknown=1.96 trunk binaryen ||
    fail "Rust with its WebAssembly target is needed. Install rustup, then run: rustup target add wasm32-unknown-unknown"
  PATH="$cache/rust/bin:$PATH"
}

# Older ones, such as Debian 12's, reject or damage what Rust now writes.
has_recent_wasm_opt() {
  local version
  version="$(wasm-opt --version 2> /dev/null | grep -oE '[0-9]+' | head -n 1)" && ((version >= 119))
}

need_page_tools() {
  need_rust
  if ! have trunk; then
    if conda_env tool-trunk trunk; then PATH="$PATH:$cache/tool-trunk/bin"; else cargo install trunk --locked --root "$cache/cargo"; fi
  fi
  # wasm-bindgen's program must be of the very version that the crate has.
  local version
  version="$(grep -A1 '^name = "wasm-bindgen"$' Cargo.lock | sed -n 's/^version = "\(.*\)"/\1/p')"
  PATH="$cache/wasm-bindgen-$version/bin:$PATH"
  if [[ "$(wasm-bindgen --version 2> /dev/null)" != "wasm-bindgen $version" ]]; then
    say "installing wasm-bindgen $version, which takes a few minutes"
    # Optimising it would take minutes longer, and save seconds in each build.
    CARGO_PROFILE_DEV_DEBUG=false cargo install --quiet --debug --no-default-features "wasm-bindgen-cli@$version" \
      --bin wasm-bindgen --root "$cache/wasm-bindgen-$version"
  fi
  # These two only make the page smaller, so the build goes on without them.
  if ! have libdeflate-gzip && conda_env tool-libdeflate libdeflate; then PATH="$PATH:$cache/tool-libdeflate/bin"; fi
  if ! has_recent_wasm_opt && conda_env tool-wasm-opt binaryen; then PATH="$cache/tool-wasm-opt/bin:$PATH"; fi
  need_program openssl openssl
  need_program gzip gzip
  # Trunk runs offline, so that it downloads no tools of its own, and then cannot fetch crates either.
  cargo fetch --locked --quiet
}

# rustfmt, and the formatting of `html!` on top of it.
need_yew_fmt() {
  local version=0.6.3
  PATH="$cache/yew-fmt-$version/bin:$PATH"
  if [[ ! -x "$cache/yew-fmt-$version/bin/yew-fmt" ]]; then
    say "installing yew-fmt $version"
    CARGO_PROFILE_DEV_DEBUG=false cargo install --quiet --debug "yew-fmt@$version" --root "$cache/yew-fmt-$version"
  fi
}

need_node() {
  need_program npm nodejs
  if ! cmp -s package-lock.json node_modules/.lock; then
    say "installing the browser tests' packages"
    npm ci --silent --no-audit --no-fund
    cp package-lock.json node_modules/.lock
  fi
}

# need_browser SETTING DEBIAN_PACKAGE PROGRAM...: exports SETTING as the path of the first PROGRAM found.
need_browser() {
  local setting="$1" package="$2" program
  shift 2
  [[ -z "${!setting:-}" ]] || return 0
  for program in "$@"; do
    if have "$program"; then export "$setting=$(command -v "$program")" && return; fi
  done
  apt_install "$package" || fail "$package is needed. Install it, or set $setting to its path."
  export "$setting=$(command -v "$package")"
}

# Chrome goes first: on Ubuntu 24.04, `chromium` is a snap or has no sandbox that AppArmor allows.
need_chromium() {
  need_browser LOGFALL_CHROMIUM chromium google-chrome chromium chromium-browser \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
}

# Safari's engine. It is packaged for Linux alone, so its tests are skipped where there is no apt.
need_webkit() {
  if ! have WebKitWebDriver || ! have xvfb-run || ! have xauth; then
    have apt-get || return 0
    apt_install webkit2gtk-driver xvfb xauth || fail "webkit2gtk-driver, xvfb and xauth are needed. Install them."
  fi
  LOGFALL_WEBKIT_DRIVER="$(command -v WebKitWebDriver)"
  export LOGFALL_WEBKIT_DRIVER
}

need_firefox() {
  need_browser LOGFALL_FIREFOX firefox-esr firefox-esr firefox /Applications/Firefox.app/Contents/MacOS/firefox
}
