PREFIX ?= $(HOME)/.local
VERSION ?= $(or $(shell git describe --tags --always --dirty 2>/dev/null),dev)
BIN ?= bin
MODULES := sdk core plugins/direct plugins/ssh plugins/genkai-rules examples tools
PROGRAMS := tcs-mcp tcs-mcp-transport-direct tcs-mcp-transport-ssh tcs-mcp-rules-genkai pjmsim

GO_BUILD := CGO_ENABLED=0 go build -trimpath -tags grpcnotrace -ldflags '-s -w -X github.com/tcs-mcp/tcs-mcp/core/internal/app.Version=$(VERSION)'
# The race detector needs a C compiler.
RACE ?= $(if $(CI)$(shell command -v $$(go env CC) 2>/dev/null),-race)

.PHONY: build demo test lint generate clean

build:
	$(GO_BUILD) -o '$(BIN)/tcs-mcp' ./core/cmd/tcs-mcp
	$(GO_BUILD) -o '$(BIN)/tcs-mcp-transport-direct' ./plugins/direct
	$(GO_BUILD) -o '$(BIN)/tcs-mcp-transport-ssh' ./plugins/ssh
	$(GO_BUILD) -o '$(BIN)/tcs-mcp-rules-genkai' ./plugins/genkai-rules
	$(GO_BUILD) -o '$(BIN)/pjmsim' ./examples/pjmsim

demo: build
	'$(BIN)/tcs-mcp' demo

test:
	go test -count=1 -timeout=30m $(RACE) $(TESTFLAGS) work

lint:
	for module in $(MODULES); do (cd $$module && GOWORK=off golangci-lint run) || exit; done

generate:
	cd tools && GOWORK=off go run ./protogen ../sdk/internal/wire/pb/plugin.proto

clean:
	rm -rf bin dist
