GO ?= go
PREFIX = /usr/local
SYSCONFDIR = /etc
LINT_VERSION := 2.12.2
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/boomgate
LINT_DIR := $(CACHE)/golangci-lint-$(LINT_VERSION)
LINT := $(LINT_DIR)/bin/golangci-lint
SERVICES := mosquitto mosquitto-clients postgresql redis-server chromium-headless-shell fonts-noto-cjk kcat systemd prometheus
BENCHMARKS := lane pool backlog paid waiting passes console reserve fleet chaos catchup year

NFPM_VERSION := 2.45.2
NFPM := $(CACHE)/nfpm-$(NFPM_VERSION)/bin/nfpm
GATE_ARCHS ?= amd64 arm64 armhf
CLOUD_ARCHS ?= amd64
MAINTAINER ?= Boomgate <packages@boomgate.invalid>
VM_TOOLS := qemu-system-x86 qemu-user-static mmdebstrap e2fsprogs cpio kmod xz-utils gcc libelf1 systemd

# The tag v1.2.0 gives 1.2.0, the fifth commit after it 1.2.0+5.gCOMMIT, and v1.3.0-rc1 gives 1.3.0~rc1. dpkg sorts them so.
ifndef VERSION
VERSION := $(shell { git describe --tags --match 'v[0-9]*' || echo "v0.0.0-$$(git rev-list --count HEAD)-g$$(git rev-parse --short HEAD)"; } 2>/dev/null | \
	sed -E 's/^v//; s/--g$$//; s/-([0-9]+)-g/+\1.g/; s/-/~/g')
endif
BUILD_FLAGS := -trimpath -ldflags='-s -w -X github.com/boomgate/boomgate/internal/version.stamped=$(VERSION)'

# The packages that have a test with this build constraint.
tested_with = $(sort $(dir $(shell grep -rl --include='*_test.go' '^//go:build $(1)' .)))

export CGO_ENABLED ?= 0

.PHONY: build demo test test-services soak fixtures deps lint bench install deb manual test-vm vm deps-vm

build:
	$(GO) build $(BUILD_FLAGS) -o bin/ ./cmd/...

demo: build
	bin/boomgate-sim demo

# Needs only Go. The black-box tests build the programs themselves, which Go's test cache cannot see.
# Vetting is left to lint: here it would analyse every dependency again.
test:
	$(GO) test -count=1 -vet=off -p 3 ./...

# The packages that use a server or a browser, on real ones. Side by side they would fight over the disk.
test-services:
	$(GO) test -count=1 -vet=off -p 1 -tags services $(call tested_with,services)

# The fault simulation, far beyond its quick set. See docs/reliability.md.
SEED ?= 1
SEEDS ?= 1000
soak:
	$(GO) test -count=1 -vet=off -timeout 0 -v ./test/simulation -seed $(SEED) -seeds $(SEEDS)

# Keeps what a release stores and promises. See docs/contributing.md.
FIXTURES = test/releases/testdata/$(RELEASE)
fixtures:
	@echo '$(RELEASE)' | grep -Eqx 'v[0-9]+\.[0-9]+\.[0-9]+' || { echo 'name the release: make fixtures RELEASE=v1.2.0' >&2; exit 1; }
	@git rev-parse HEAD >/dev/null && [ -z "$$(git tag -l $(RELEASE))" ] || { echo '$(RELEASE) may be out already, and its fixtures are never rewritten' >&2; exit 1; }
	@before=$$(mktemp -d) && trap 'rm -rf "$$before"' EXIT && mkdir -p $(FIXTURES) && mv $(FIXTURES) "$$before/kept" && mkdir $(FIXTURES) && \
	if ! BOOMGATE_RELEASE=$(RELEASE) $(GO) test -count=1 -vet=off -tags services -run '^TestReleased' $(sort $(dir $(shell grep -rl --include='*_test.go' '^func TestReleased' .))); then \
		rm -rf $(FIXTURES) && mv "$$before/kept" $(FIXTURES); echo '$(FIXTURES) is as it was' >&2; exit 1; \
	fi
	@if [ -d $(FIXTURES)/unsampled ]; then cat $(FIXTURES)/unsampled/* && rm -r $(FIXTURES)/unsampled; fi

# The packages on Debian under QEMU, and the ARM programs under qemu-user. See docs/packages.md.
test-vm: deb vm
	$(GO) test -count=1 -vet=off -timeout 1h -v -tags vm ./test/vm -guest $(CACHE)/vm/machine -version $(VERSION) $(VM_FLAGS)

vm: deps-vm
	test/vm/guest/build.sh $(CACHE)/vm

apt_install = dpkg -s $(1) >/dev/null 2>&1 || { \
	sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
	$$sudo apt-get update -q && \
	$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends $(1); }

deps:
	@$(call apt_install,$(SERVICES))

deps-vm:
	@$(call apt_install,$(VM_TOOLS))

# The last line is for the files that the tag leaves out. Without it, helpers of the tagged tests look unused.
lint: $(LINT)
	$(GO) vet -tags services,vm ./...
	$(LINT) run --build-tags services,vm
	$(LINT) run --disable unused,unparam $(call tested_with,!services)

# conda-forge's build saves minutes of compiling.
$(LINT):
	micromamba create -y -q -p $(LINT_DIR) -c conda-forge golangci-lint=$(LINT_VERSION) || \
		GOBIN=$(@D) $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)

bench: build
	@for name in $(BENCHMARKS); do bin/boomgate-sim bench $$name || exit; done

bin/boomgate:
	$(MAKE) build

# Installs the gate. It writes no config, since an example's prices must not be taken for the lot's, and starts nothing.
install: bin/boomgate
	install -D -m 755 bin/boomgate $(DESTDIR)$(PREFIX)/bin/boomgate
	install -d $(DESTDIR)$(PREFIX)/lib/systemd/system $(DESTDIR)$(SYSCONFDIR)/boomgate
	sed 's|/usr/bin/|$(PREFIX)/bin/|; s|/etc/|$(SYSCONFDIR)/|' systemd/boomgate.service >$(DESTDIR)$(PREFIX)/lib/systemd/system/boomgate.service
	install -D -m 644 systemd/boomgate.sysusers $(DESTDIR)$(PREFIX)/lib/sysusers.d/boomgate.conf
	install -D -m 644 systemd/boomgate.tmpfiles $(DESTDIR)$(PREFIX)/lib/tmpfiles.d/boomgate.conf
	install -D -m 644 systemd/60-boomgate.rules $(DESTDIR)$(SYSCONFDIR)/udev/rules.d/60-boomgate.rules
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/boomgate/examples config/examples/gate.toml config/examples/lot.toml
ifeq ($(DESTDIR),)
	systemd-sysusers boomgate.conf
	systemd-tmpfiles --create boomgate.conf
endif

deb: $(GATE_ARCHS:%=deb/%/boomgate) $(CLOUD_ARCHS:%=deb/%/boomgate-cloud)

# The files and man pages bear the date of the commit, not of the build.
deb manual: export SOURCE_DATE_EPOCH ?= $(or $(shell git log -1 --format=%ct 2>/dev/null),0)

# deb/ARCH/PROGRAM. Raspberry Pi OS calls ARMv6 armhf, and such a program runs on Debian's ARMv7 too.
deb/%: manual $(NFPM)
	GOOS=linux GOARCH=$(subst armhf,arm,$(*D)) GOARM=6 $(GO) build $(BUILD_FLAGS) -o dist/build/$* ./cmd/$(*F)
	rm -f dist/$(*F)_*_$(*D).deb
	ARCH=$(*D) VERSION=$(VERSION) MAINTAINER='$(MAINTAINER)' $(NFPM) package -f systemd/deb/$(*F).yaml -t dist/$(*F)_$(VERSION)_$(*D).deb

manual:
	rm -rf dist/build/share
	umask 022 && $(GO) run $(BUILD_FLAGS) ./internal/cli/manual dist/build/share

$(NFPM):
	GOBIN=$(@D) $(GO) install github.com/goreleaser/nfpm/v2/cmd/nfpm@v$(NFPM_VERSION)
