#!/usr/bin/env bash
# Runs the README's first commands in a new Debian 12 root, as a user who has only sudo and git, and
# then installs the package in another. Run it as root: fresh_root.sh NEW_FOLDER [TEST ARGUMENT...]
set -euo pipefail
checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
hash debootstrap # before there is a folder to remove
mkdir -- "$1"
folder=$(realpath -- "$1")
shift

# inside ROOT USER COMMAND...: the mounts are private, and end with the command.
inside() {
    # shellcheck disable=SC2016 # the inner shell expands them
    unshare --mount sh -ec 'root=$1 user=$2; shift 2
        mount --rbind "$root" "$root"
        mount -t proc proc "$root/proc"
        mount -t tmpfs shm "$root/dev/shm"
        mount -t devpts -o ptmxmode=666 devpts "$root/dev/pts"
        exec chroot --userspec="$user" "$root" env -i -C /home/user HOME=/home/user LANG=C.UTF-8 \
            PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin "$@"' sh "$folder/$1" "${@:2}"
}

debootstrap --variant=minbase --include=sudo,git bookworm "$folder/clone" >"$folder/log"
chroot "$folder/clone" useradd --create-home user
echo 'user ALL=(ALL) NOPASSWD: ALL' >"$folder/clone/etc/sudoers.d/user"
# A network may have its own names and certificate authority.
cp /etc/hosts "$folder/clone/etc"
mkdir -p "$folder/clone/usr/local/share"
cp -r /usr/local/share/ca-certificates "$folder/clone/usr/local/share"
cp -a "$folder/clone" "$folder/package"
git -C "$checkout" bundle create --quiet "$folder/clone/heddle.bundle" HEAD

inside clone user git -c advice.detachedHead=false clone --quiet /heddle.bundle heddle
inside clone user env -C heddle ./heddle run examples/mandelbrot.amber

package=$("$checkout/packaging/build-deb" "$folder")
mv "$package" "$folder/package/heddle.deb"
inside package root apt-get update >>"$folder/log"
inside package root apt-get install --yes --no-install-recommends /heddle.deb >>"$folder/log" 2>&1
inside package user heddle run /usr/share/heddle/examples/mandelbrot.amber
cmp "$folder/clone/home/user/heddle/mandelbrot.png" "$folder/package/home/user/mandelbrot.png"

inside clone user env -C heddle tests/run "$@"
