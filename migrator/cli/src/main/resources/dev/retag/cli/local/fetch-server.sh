#!/bin/sh
# Unpacks Debian's or conda-forge's Redis under FOLDER, without root, and leaves the program at FOLDER/redis-server.
# Usage: fetch-server.sh FOLDER
# Each run fills a folder of its own and publishes it with one rename, so runs may overlap.
set -u
mkdir -p "$1" && cd "$1" && work=$(mktemp -d "$PWD/build.XXXXXX") || exit
trap 'rm -rf "$work"' EXIT

private_apt() {
    apt-get -qq -o Debug::NoLocking=1 -o Dir::State::Lists="$work/apt/lists" -o Dir::Cache="$work/apt" \
        -o Dir::State::extended_states="$work/apt/states" "$@"
}

from_debian() {
    command -v apt-get && command -v dpkg-deb || return
    mkdir -p "$work/apt/lists/partial" "$work/apt/archives/partial" || return
    private_apt update || return
    private_apt --download-only --reinstall --no-install-recommends install redis-server redis-tools || return
    for package in "$work"/apt/archives/*.deb; do
        dpkg-deb -x "$package" "$work" || return
    done
    rm -rf "$work/apt"
    program=usr/bin/redis-server
}

from_conda_forge() {
    conda=$(command -v micromamba || command -v mamba || command -v conda) || return
    "$conda" create -q -y -p "$work/conda" --override-channels -c conda-forge redis-server || return
    program=conda/bin/redis-server
}

publish() {
    cat >start.$$ <<END
#!/bin/sh
root=\$(dirname "\$0")/${work##*/}
for libraries in "\$root"/usr/lib/*-linux-* "\$root"/lib/*-linux-*; do
    export LD_LIBRARY_PATH="\$libraries\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}"
done
exec "\$root/$program" "\$@"
END
    chmod +x start.$$ && ./start.$$ --version && mv start.$$ redis-server && trap - EXIT && return
    rm -f start.$$
    return 1
}

{ from_debian && publish; } || { from_conda_forge && publish; }
