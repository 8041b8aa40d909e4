#!/bin/sh
# Undoes install.sh and `recall setup`. Memories and chats stay, unless --purge is given.
set -eu

app=${XDG_DATA_HOME:-$HOME/.local/share}/recall-local
bin=${XDG_BIN_HOME:-$HOME/.local/bin}

case ${1:-} in
  "" | --purge) ;;
  *)
    echo "usage: uninstall.sh [--purge]" >&2
    exit 2
    ;;
esac
if [ ! -d "$app" ]; then
  echo "uninstall.sh: install.sh has installed nothing in $app" >&2
  exit 1
fi

"$app/bin/recall" uninstall --yes "$@"
for command in recall recall-mcp; do
  [ "$(readlink "$bin/$command")" != "$app/bin/$command" ] || rm "$bin/$command"
done
if profile=$(cat "$app/profile" 2>/dev/null) && [ -f "$profile" ]; then
  # Written back in place, since a profile is often a symlink.
  sed '/ # added by recall$/d' "$profile" >"$app/profile.new"
  cat "$app/profile.new" >"$profile"
fi
rm -r "$app"
echo "Removed recall."
