#!/bin/sh
# Keeps one server. Usage: keeper.sh FOLDER PROGRAM FLAG...
# Reads one order a line and answers each with "alive" or "dead". When its input closes, as it does however the
# parent ends, it kills the server and deletes the folder.
trap '' HUP INT PIPE TERM
folder=$1
shift
cd "$folder" || exit
# In a session of its own the server does not see a Ctrl-C, and so outlasts whatever its client must still undo.
if command -v setsid >/dev/null; then set -- setsid "$@"; fi
pid=

end() {
    if [ -n "$pid" ]; then
        kill -s KILL "$pid"
        wait "$pid"
    fi
    pid=
}

while read -r order; do
    # Waiting for a subshell also collects a server that has exited.
    (:)
    if [ -n "$pid" ] && ! kill -0 "$pid"; then pid=; fi
    case $order in
    start)
        end
        "$@" </dev/null >>server.log 2>&1 &
        pid=$!
        ;;
    kill) end ;;
    freeze) kill -s STOP "$pid" ;;
    thaw) kill -s CONT "$pid" ;;
    esac
    if [ -n "$pid" ]; then echo alive; else echo dead; fi
done
end
cd / && rm -rf "$folder"
