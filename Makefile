GO ?= go
PREFIX ?= /usr/local
SYSCONFDIR ?= /etc
LINT_VERSION := 2.12.2
LINT_DIR := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/boomgate/golangci-lint-$(LINT_VERSION)
LINT := $(LINT_DIR)/bin/golangci-lint
SERVICES := mosquitto mosquitto-clients postgresql redis-server chromium fonts-noto-cjk kcat systemd prometheus
BENCHMARKS := lane pool backlog paid waiting passes console reserve fleet chaos catchup year

export CGO_ENABLED ?= 0

.PHONY: build demo test test-services soak deps lint bench install

build:
	$(GO) build -trimpath -ldflags='-s -w' -o bin/ ./cmd/...

demo: build
	bin/boomgate-sim demo

# Needs only Go. The black-box tests build the programs themselves, which Go's test cache cannot see.
# Vetting is left to lint: here it would analyse every dependency again.
test:
	$(GO) test -count=1 -vet=off -p 3 ./...

# The packages that use a server or a browser, on real ones. Side by side they would fight over the disk.
test-services:
	$(GO) test -count=1 -vet=off -p 1 -tags services $(sort $(dir $(shell grep -rl --include='*_test.go' '^//go:build services' .)))

# The fault simulation, far beyond its quick set. See docs/reliability.md.
SEED ?= 1
SEEDS ?= 1000
soak:
	$(GO) test -count=1 -vet=off -timeout 0 -v ./test/simulation -seed $(SEED) -seeds $(SEEDS)

deps:
	@dpkg -s $(SERVICES) >/dev/null 2>&1 || { \
		sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$sudo apt-get update -q && \
		$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends $(SERVICES); }

lint: $(LINT)
	$(GO) vet -tags services ./...
	$(LINT) run

# conda-forge's build saves minutes of compiling.
$(LINT):
	micromamba create -y -q -p $(LINT_DIR) -c conda-forge golangci-lint=$(LINT_VERSION) || \
		GOBIN=$(@D) $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)

bench: build
	@for name in $(BENCHMARKS); do bin/boomgate-sim bench $$name || exit; done

bin/boomgate:
	$(MAKE) build

# Installs the gate. It leaves existing config alone, and starts nothing.
install: bin/boomgate
	install -D -m 755 bin/boomgate $(DESTDIR)$(PREFIX)/bin/boomgate
	install -d $(DESTDIR)$(PREFIX)/lib/systemd/system $(DESTDIR)$(SYSCONFDIR)/boomgate
	sed 's|/usr/bin/|$(PREFIX)/bin/|; s|/etc/|$(SYSCONFDIR)/|' systemd/boomgate.service >$(DESTDIR)$(PREFIX)/lib/systemd/system/boomgate.service
	install -D -m 644 systemd/boomgate.sysusers $(DESTDIR)$(PREFIX)/lib/sysusers.d/boomgate.conf
	install -D -m 644 systemd/60-boomgate.rules $(DESTDIR)$(SYSCONFDIR)/udev/rules.d/60-boomgate.rules
	for file in gate.toml lot.toml; do \
		[ -e $(DESTDIR)$(SYSCONFDIR)/boomgate/$$file ] || install -m 644 config/examples/$$file $(DESTDIR)$(SYSCONFDIR)/boomgate/ || exit; \
	done
ifeq ($(DESTDIR),)
	systemd-sysusers boomgate.conf
endif
