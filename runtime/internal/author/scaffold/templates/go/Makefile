# Needs Go 1.26.
@MODULE@.wasm: go.mod $(shell find . -name '*.go')
	GOWORK=off GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -trimpath -buildvcs=false -ldflags='-s -w' -o $@ .

# Runs the plugin against a fake host, without Wasm.
.PHONY: test
test:
	GOWORK=off go test -trimpath .
