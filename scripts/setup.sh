# shellcheck shell=bash
# Set-up that ./heddle, tests/run, scripts/lint and .ci/run share. Source it.

root=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd -P)
cache=${HEDDLE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/heddle}

say() {
    printf 'heddle: %s\n' "$*" >&2
}

die() {
    say "$@"
    exit 1
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    printf '%s\n' "$output" >&2
    return 1
}

# locked FILE COMMAND...: runs the command while no other holds that file.
locked() {
    mkdir -p "${1%/*}"
    (
        if ! flock --nonblock 9; then
            flock --wait 2 9 || { say "waiting for another run to finish setting up" && flock 9; }
        fi
        "${@:2}" 9>&-
    ) 9>"$1"
}

is_present() {
    case $1 in
    command) command -v "$2" ;;
    file) compgen -G "$2" ;;
    header) cc -E -include "$2" -x c /dev/null ;;
    library) pkg-config --exists "$2" ;;
    python) python3 -c "import $2" ;;
    esac >/dev/null 2>&1
}

# packages_in GROUP...: prints their rows of packages.txt, without the first column.
packages_in() {
    local groups row group
    while read -r groups row; do
        for group; do
            if [[ ,$groups, == *",$group,"* ]]; then
                printf '%s\n' "$row"
                break
            fi
        done
    done <"$root/scripts/packages.txt"
}

# list_for_other_system ROW...
list_for_other_system() {
    local row package kind name
    say "these are missing. Install them with this system's package manager, then run this again:"
    for row; do
        read -r package kind name <<<"$row"
        printf '  %-56s (%s in Debian)\n' "${kind/python/Python module} $name" "$package" >&2
    done
}

install_packages() {
    local package kind name rows=() missing=() as_root=()
    while read -r package kind name; do
        if ! is_present "$kind" "$name"; then
            rows+=("$package $kind $name")
            missing+=("$package")
        fi
    done < <(packages_in "$@")
    ((${#missing[@]})) || return 0
    # Some other systems have an apt-get too, but not Debian's names.
    if ! is_present command apt-get || ! is_present command dpkg; then
        list_for_other_system "${rows[@]}"
        return 1
    fi
    local by_hand="as root, run: apt-get update; apt-get install ${missing[*]}"
    if (($(id -u) != 0)); then
        is_present command sudo || die "packages are missing, and so is sudo; $by_hand"
        as_root=(sudo)
    fi
    say "installing with ${as_root[*]:+sudo }apt-get, which can take minutes: ${missing[*]}"
    "${as_root[@]}" true || die "sudo did not allow it; $by_hand"
    # One broken third-party source fails the update, though Debian's own lists arrive.
    quietly "${as_root[@]}" apt-get update || true
    quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-remove \
        --no-install-recommends -o DPkg::Lock::Timeout=600 "${missing[@]}" ||
        die "could not install them; $by_hand"
    # Debian starts a daemon as it installs it, but the tests run copies of their own.
    for package in "${missing[@]}"; do
        [[ -e /etc/init.d/$package ]] || continue
        if ! quietly "${as_root[@]}" invoke-rc.d "$package" stop ||
            ! quietly "${as_root[@]}" update-rc.d "$package" disable; then
            die "could not switch off the service $package"
        fi
    done
}

# need_packages GROUP...: the groups are in packages.txt.
need_packages() {
    local stamp=$root/build/setup/packages-${*// /-}
    [[ $OSTYPE == linux* ]] || die "Heddle runs only on Linux"
    [[ -w $root || -w $root/build ]] ||
        die "cannot build in $root, which is read-only to you: make a clone of your own"
    [[ $stamp -nt $root/scripts/packages.txt ]] && return
    locked "$root/build/setup/packages.lock" install_packages "$@" || exit
    touch "$stamp"
}

install_python_tools() {
    local requirements=$1 folder=$2
    [[ -e $folder/installed ]] && return
    say "installing into $folder: $(tr '\n' ' ' <"$requirements")"
    quietly python3 -m venv --clear "$folder" &&
        quietly "$folder/bin/python" -m pip install --requirement "$requirements" &&
        touch "$folder/installed"
}

# python_tools GROUP: prints the virtual environment that holds requirements-GROUP.txt.
python_tools() {
    local requirements=$root/scripts/requirements-$1.txt key
    key=$(python3 -c 'import sys; print(sys.executable, sys.version)' |
        cat - "$requirements" | sha256sum)
    local folder=$cache/python/$1-${key:0:16}
    locked "$folder.lock" install_python_tools "$requirements" "$folder" ||
        die "could not install the Python tools"
    printf '%s\n' "$folder"
}

configure() {
    local folder=$1 stamp=$1/setup/source configured_for=
    [[ -e $stamp ]] && read -r configured_for <"$stamp"
    if [[ -e $folder/build.ninja && ${configured_for:-$root} == "$root" ]]; then
        # The tests join the build once their packages are there.
        for stamp in "$root"/build/setup/packages-*test*; do
            if [[ $stamp -nt $folder/build.ninja ]]; then
                quietly meson setup --reconfigure "$folder" "$root" || return
            fi
        done
        return 0
    fi
    say "building in $folder"
    # Meson records absolute paths, so a checkout that has moved starts again.
    rm -rf "$folder/meson-private"
    quietly meson setup "${@:2}" "$folder" "$root" && printf '%s\n' "$root" >"$stamp"
}

# Ninja's progress takes one line of a terminal, and none of a log.
run_ninja() {
    local folder=$1 line output=
    shift
    while IFS= read -r line; do
        if [[ $line == '[status '* ]]; then
            line=${line#\[status }
            [[ -t 2 ]] && printf '\rheddle: building %s\e[K' "${line%%]*}" >&2
        elif [[ $line == '[ok]' ]]; then
            [[ -t 2 ]] && printf '\r\e[K' >&2
            return 0
        else
            output+=$line$'\n'
        fi
    done < <(NINJA_STATUS='[status %f/%t] ' ninja -C "$folder" "$@" 2>&1 </dev/null && echo '[ok]')
    printf '\n%s' "$output" >&2
    return 1
}

# need_configured FOLDER [MESON OPTION...]
need_configured() {
    locked "$1/setup/build.lock" configure "$@" || die "could not configure $1"
}

# need_built FOLDER [TARGET...]
need_built() {
    locked "$1/setup/build.lock" run_ninja "$@" || die "the build failed"
}

# run_tests FOLDER [MESON TEST ARGUMENT...]
run_tests() {
    local tools site_packages
    tools=$(python_tools test) || exit
    site_packages=("$tools"/lib/python*/site-packages)
    [[ -n ${HEDDLE_CORPUS:-} ]] && HEDDLE_CORPUS=$(realpath "$HEDDLE_CORPUS")
    need_configured "$1"
    need_built "$1" all meson-test-prereq
    # The tests choose their own devices and configs.
    PYTHONPATH=${site_packages[0]} env -u HEDDLE_DEVICE -u HEDDLE_CONFIG -u HEDDLE_SET \
        meson test --no-rebuild --print-errorlogs -C "$@"
}
