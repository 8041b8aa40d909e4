#!/bin/sh
# Installs recall for this user: ./install.sh [WHEEL | FOLDER | git+URL], by default this checkout.
set -eu

source=${1:-$(cd "$(dirname "$0")" && pwd)}
app=${XDG_DATA_HOME:-$HOME/.local/share}/recall-local
bin=${XDG_BIN_HOME:-$HOME/.local/bin}

fail() {
  echo "install.sh: $1" >&2
  exit 1
}

is_suitable() {
  "$1" -c 'import sys, compression.zstd; sys.exit(sys.version_info < (3, 14))' 2>/dev/null
}

# 3.14 comes first, since search by meaning needs libraries that have no build for 3.15.
python=
for name in ${PYTHON:-python3.14 python3 python3.15}; do
  if is_suitable "$name"; then
    python=$name
    break
  fi
done
[ -n "$python" ] || fail "recall needs Python 3.14 or newer, built with zstd; install it, or set PYTHON"

for command in recall recall-mcp; do
  if [ -e "$bin/$command" ] && [ "$(readlink "$bin/$command")" != "$app/bin/$command" ]; then
    fail "$bin/$command is another program; remove it, or set XDG_BIN_HOME"
  fi
done

# Agents' settings name the path in $app, so an upgrade keeps it.
is_suitable "$app/bin/python" || "$python" -m venv --clear "$app"
"$app/bin/python" -m pip install --quiet --disable-pip-version-check --upgrade "$source"
mkdir -p "$bin"
ln -sf "$app/bin/recall" "$app/bin/recall-mcp" "$bin/"
echo "Installed $("$bin/recall" version)"

case ":$PATH:" in
  *":$bin:"*) ;;
  *)
    quoted="'$(printf %s "$bin" | sed "s/'/'\\\\''/g")'"
    line="export PATH=$quoted:\"\$PATH\" # added by recall"
    case ${SHELL:-} in
      */zsh) profile=${ZDOTDIR:-$HOME}/.zshrc ;;
      */bash) profile=$HOME/$([ "$(uname)" = Darwin ] && echo .bash_profile || echo .bashrc) ;;
      */fish)
        profile=${XDG_CONFIG_HOME:-$HOME/.config}/fish/config.fish
        line="set -gx PATH $quoted \$PATH # added by recall"
        ;;
      *) profile=$HOME/.profile ;;
    esac
    mkdir -p "$(dirname "$profile")"
    if ! grep -qsF "$line" "$profile"; then
      [ -z "$(tail -c 1 "$profile" 2>/dev/null)" ] || echo >>"$profile"
      printf '%s\n' "$line" >>"$profile"
    fi
    printf '%s\n' "$profile" >"$app/profile"
    echo "Added $bin to the PATH in $profile. Open a new shell."
    ;;
esac
echo "Next, in a project: recall setup"
