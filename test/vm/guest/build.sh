#!/usr/bin/env bash
# Builds the test machine in a folder, from Debian's packages: vmlinuz, initrd and root.img.
# Each part is kept until its recipe changes.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"
sudo=$([ "$(id -u)" = 0 ] || echo sudo)

MODULES="virtio_pci virtio_blk virtio_console ext4 crc32c_generic configfs xhci_pci ftdi_sio cdc_acm autofs4"

needs() { apt-cache depends "$1" | awk -v pattern="^$2" '$1 == "Depends:" && $2 ~ pattern { print $2; exit }'; }

# Debian's kernel has no gpio-sim, so it is built from that kernel's source.
kernel() {
	local image release series headers
	image=$(needs linux-image-amd64 linux-image-)
	release=${image#linux-image-}
	series=$(cut -d. -f1,2 <<<"$release")
	apt-get download -q "$image" "linux-headers-$release" "linux-source-$series" busybox-static \
		"$(needs "linux-headers-$release" linux-headers-)" "$(needs "linux-headers-$release" linux-kbuild-)"
	for package in *.deb; do dpkg-deb -x "$package" tree; done
	headers=$PWD/tree/usr/src/linux-headers-$release
	sed -i "s| /usr/src/| $PWD/tree/usr/src/|" "$headers/Makefile"

	mkdir sim
	tar -C sim -xf "tree/usr/src/linux-source-$series.tar.xz" --transform 's|.*/||' --occurrence \
		"linux-source-$series"/{drivers/gpio/gpio-sim.c,drivers/gpio/gpiolib.h,kernel/irq/irq_sim.c}
	# A module may not call irq_to_desc.
	sed -i 's/handle_simple_irq(irq_to_desc(irqnum))/generic_handle_irq(irqnum)/' sim/irq_sim.c
	printf '#include <linux/module.h>\nMODULE_LICENSE("GPL");\n' >>sim/irq_sim.c
	echo 'obj-m := gpio-sim.o irq_sim.o' >sim/Kbuild
	make -s -C "$headers" M="$PWD/sim" modules

	local all=tree/lib/modules/$release kept=out/lib/modules/$release
	depmod -b tree "$release"
	mkdir -p "$kept"
	# shellcheck disable=SC2086 # It is a list.
	modprobe -d "$PWD/tree" -S "$release" --show-depends -a $MODULES | awk '$1 == "insmod" { print $2 }' | sort -u | xargs cp -t "$kept"
	cp sim/*.ko "$all"/modules.{order,builtin,builtin.modinfo} "$kept"
	depmod -b out "$release"
	install -D "$(find tree -type f -path '*/bin/busybox')" out/bin/busybox
	cp "tree/boot/vmlinuz-$release" out/vmlinuz
}

debian() {
	mkdir out
	# shellcheck disable=SC1091 # It is the system's.
	$sudo mmdebstrap --variant=essential --include=systemd,systemd-sysv,udev,dbus,kmod,tzdata,curl,sudo \
		"$(. /etc/os-release && echo "$VERSION_CODENAME")" out/root.tar
}

machine() {
	mkdir -p out initrd root
	cp ../kernel/vmlinuz out
	cp -r ../kernel/{bin,lib} "$here/init" initrd
	(cd initrd && find . | cpio --quiet -o -H newc -R 0:0) >out/initrd
	$sudo tar -C root -xpf ../debian/root.tar --numeric-owner
	$sudo cp -r ../kernel/lib/modules root/usr/lib
	$sudo cp "$here"/*.service root/etc/systemd/system
	$sudo systemctl -q --root root enable shell.service offline.service
	# Under emulation these only cost time.
	$sudo systemctl -q --root root mask getty.target systemd-logind.service timers.target e2scrub_reap.service ldconfig.service
	$sudo sh -c 'echo booth >root/etc/hostname && echo 127.0.0.1 localhost booth >root/etc/hosts'
	truncate -s 2G out/root.img
	$sudo mke2fs -q -t ext4 -d root out/root.img
}

# part NAME INPUT... runs the function NAME in a scratch folder, and keeps what it leaves in out.
part() {
	local name=$1 scratch=$1.scratch recipe
	recipe=$({ declare -f "$name" && printf '%s\n' "${@:2}"; } | sha256sum)
	[ "$(cat "$name/recipe" 2>/dev/null)" != "$recipe" ] || return 0
	echo "Building the test machine's part: $name"
	$sudo rm -rf "$name" "$scratch"
	mkdir "$scratch"
	(cd "$scratch" && "$name")
	echo "$recipe" >"$scratch/out/recipe"
	mv "$scratch/out" "$name"
	$sudo rm -rf "$scratch"
}

part kernel "$MODULES"
part debian
part machine "$(cat kernel/recipe debian/recipe "$here/init" "$here"/*.service)"
