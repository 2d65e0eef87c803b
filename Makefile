export CGO_ENABLED := 0
ARCHES ?= $(shell go env GOARCH)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
RUNS ?= 10

.PHONY: agents build dist demo test unit e2e test-registries test-spring test-policies test-faults test-scale test-race fuzz accuracy accuracy-busy tuning lint bench

agents:
	for arch in $(ARCHES); do \
	  GOOS=linux GOARCH=$$arch go build -buildvcs=false -ldflags='-s -w' -o agent/image/embedded/$$arch ./cmd/lastcall-agent || exit; \
	done

# A lastcall with the agent built in, for each of ARCHES.
build: agents
	go build -tags embedagent -ldflags='-s -w' -o bin/lastcall ./cmd/lastcall

# An archive for each of PLATFORMS. Each has both agents, as a cluster's nodes need not be like the machine.
dist: ARCHES = amd64 arm64
dist: agents
	hack/dist $(PLATFORMS)

# A faulty sample service, and then its fixed twin.
demo: build
	hack/with-engine app hack/demo

test: unit e2e

# The report's tests need Chromium.
unit:
	go test -tags browser ./...

e2e: build
	hack/e2e e2e all -test.parallel 2 -test.timeout 30m $(E2E)

# Nacos and Eureka, whose images need cargo, Maven and JDK 25, and tune with a registry.
test-registries: build
	hack/e2e registries registries -workers 0 $(E2E)

# The Spring Boot examples, each held to its expected verdict, and tune on them. The images need Maven, JDK 25 and cargo.
test-spring: build
	hack/with-engine spring bin/lastcall run --parallel 1 --out lastcall-out/spring scenarios/examples/spring
	hack/e2e spring spring -workers 0 $(E2E)

# The egress fence where NetworkPolicy is enforced.
test-policies: build
	hack/e2e policies policies -workers 0 $(E2E)

# What lastcall does when it is interrupted, killed, starved or cut off.
test-faults: build
	hack/e2e faults all $(E2E)

# Several senders, 50 replicas, 5,000 streams, and ten minutes of load.
test-scale: build
	hack/e2e scale all $(E2E)

# The unit tests under the race detector, which needs a C compiler.
test-race:
	CGO_ENABLED=1 go test -race ./...

fuzz:
	for target in scenarios/FuzzScenario scenarios/FuzzTargets timeline/FuzzRead importer/FuzzVegeta importer/FuzzK6; do \
	  go test ./$${target%/*} -run '^$$' -fuzz "^$${target#*/}$$" -fuzztime 30s -fuzzminimizetime 1x || exit; \
	done

# Every fixture, RUNS times. CASES is a regular expression for their names.
accuracy: build
	go build -o bin/accuracy ./hack/accuracy
	hack/with-engine accuracy bin/accuracy -runs $(RUNS) -cases '$(CASES)' $(ACCURACY)

# The same with every core kept busy.
accuracy-busy:
	$(MAKE) accuracy RUNS=1 ACCURACY='-busy -out lastcall-out/accuracy-busy'

# Whether tune's patches pass, how near they are to the smallest safe settings, and how long it takes.
tuning: build
	go build -o bin/tuning ./hack/tuning
	hack/with-engine all bin/tuning -runs $(RUNS) -cases '$(CASES)'

# golangci-lint is built here, as it cannot read code for a Go that is newer than its own.
lint:
	go vet -tags e2e,browser,registries,spring,policies,faults,scale ./...
	go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0 run

# The load, the recording and judging beside vegeta and wrk, and then whole runs on kind. It needs nginx, wrk and openssl.
bench: build
	GOBIN=$(CURDIR)/bin go install github.com/tsenart/vegeta/v12@v12.13.0
	PATH="$(CURDIR)/bin:$$PATH" go run ./hack/bench
	go build -o bin/kind sigs.k8s.io/kind
	go build -o bin/bench-cluster ./hack/bench-cluster
	hack/with-engine app bin/bench-cluster
