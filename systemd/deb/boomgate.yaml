# For nfpm. "make deb" builds what this names in dist/build, and sets the variables.
name: boomgate
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: misc
maintainer: ${MAINTAINER}
description: |-
  car park gate daemon
  Reads plates, lifts barriers and keeps its own records on a booth's computer,
  with the network up or down.
depends: [systemd]
recommends: [udev, ca-certificates]
umask: 0o022

contents:
  - { src: "dist/build/${ARCH}/boomgate", dst: /usr/bin/boomgate, expand: true, file_info: { mode: 0755 } }
  - { src: dist/build/share/boomgate/, dst: /usr/share }
  - { src: systemd/boomgate.service, dst: /usr/lib/systemd/system/boomgate.service, file_info: { mode: 0644 } }
  - { src: systemd/boomgate.sysusers, dst: /usr/lib/sysusers.d/boomgate.conf, file_info: { mode: 0644 } }
  - { src: systemd/boomgate.tmpfiles, dst: /usr/lib/tmpfiles.d/boomgate.conf, file_info: { mode: 0644 } }
  - { src: systemd/60-boomgate.rules, dst: /usr/lib/udev/rules.d/60-boomgate.rules, file_info: { mode: 0644 } }
  - { src: config/examples/gate.toml, dst: /usr/share/boomgate/examples/gate.toml, file_info: { mode: 0644 } }
  - { src: config/examples/lot.toml, dst: /usr/share/boomgate/examples/lot.toml, file_info: { mode: 0644 } }
  - { src: config/examples/tariffs/, dst: /usr/share/boomgate/examples/tariffs, file_info: { mode: 0644 } }
  - { src: docs/, dst: /usr/share/doc/boomgate/manual }

scripts:
  postinstall: systemd/deb/postinst
  preremove: systemd/deb/prerm
  postremove: systemd/deb/postrm
