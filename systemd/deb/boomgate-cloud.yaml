# For nfpm. "make deb" builds what this names in dist/build, and sets the variables.
name: boomgate-cloud
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: misc
maintainer: ${MAINTAINER}
description: |-
  payments, books and console for car park gates
  Takes payment by phone, sends paid flags and passes to a fleet of Boomgate
  gates, and keeps the books.
depends: [systemd]
recommends: [ca-certificates]
# For backing up and restoring a PostgreSQL ledger.
suggests: [postgresql-client]
umask: 0o022

contents:
  - { src: "dist/build/${ARCH}/boomgate-cloud", dst: /usr/bin/boomgate-cloud, expand: true, file_info: { mode: 0755 } }
  - { src: dist/build/share/boomgate-cloud/, dst: /usr/share }
  - { src: systemd/boomgate-cloud.service, dst: /usr/lib/systemd/system/boomgate-cloud.service, file_info: { mode: 0644 } }
  - { src: systemd/boomgate-cloud.sysusers, dst: /usr/lib/sysusers.d/boomgate-cloud.conf, file_info: { mode: 0644 } }
  - { src: systemd/boomgate-cloud.tmpfiles, dst: /usr/lib/tmpfiles.d/boomgate-cloud.conf, file_info: { mode: 0644 } }
  - { src: systemd/cloud.toml, dst: /etc/boomgate-cloud/cloud.toml, type: config, file_info: { mode: 0644 } }
  - { src: config/examples/cloud.toml, dst: /usr/share/boomgate-cloud/examples/cloud.toml, file_info: { mode: 0644 } }
  - { src: config/examples/replica.toml, dst: /usr/share/boomgate-cloud/examples/replica.toml, file_info: { mode: 0644 } }
  - { src: monitoring/rules.yml, dst: /usr/share/boomgate-cloud/monitoring/rules.yml, file_info: { mode: 0644 } }
  - { src: monitoring/dashboard.json, dst: /usr/share/boomgate-cloud/monitoring/dashboard.json, file_info: { mode: 0644 } }
  - { src: docs/, dst: /usr/share/doc/boomgate-cloud/manual }

scripts:
  postinstall: systemd/deb/postinst
  preremove: systemd/deb/prerm
  postremove: systemd/deb/postrm
