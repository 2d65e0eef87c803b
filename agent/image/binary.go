package image

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// embedded holds a release build's agents, as embedded/ARCH.
var embedded embed.FS

// binaryFor gives the embedded agent. A plain go build has none, so the source that it was built
// from is compiled, once for each lastcall executable.
func binaryFor(ctx context.Context, arch string) ([]byte, error) {
	if binary, err := embedded.ReadFile("embedded/" + arch); err == nil {
		return binary, nil
	}
	cached, err := cachePath(arch)
	if err != nil {
		return nil, err
	}
	if binary, err := os.ReadFile(cached); err == nil {
		return binary, nil
	}
	if err := compile(ctx, arch, cached); err != nil {
		return nil, fmt.Errorf("this lastcall has no agent for linux/%s built in, and compiling one failed "+
			"(`make build` makes a lastcall that needs neither Go nor its source): %w", arch, err)
	}
	return os.ReadFile(cached)
}

func cachePath(arch string) (string, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	info, err := os.Stat(executable)
	if err != nil {
		return "", err
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	build := sha256.Sum256(fmt.Append(nil, info.Size(), info.ModTime().UnixNano()))
	return filepath.Join(dir, "lastcall", fmt.Sprintf("agent-%s-%x", arch, build[:8])), nil
}

func compile(ctx context.Context, arch, to string) error {
	_, thisFile, _, _ := runtime.Caller(0)
	// Another run may be reading the cached file, so it appears whole or not at all.
	partial := fmt.Sprintf("%s.%d", to, os.Getpid())
	defer os.Remove(partial)
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", partial, "./cmd/"+program)
	build.Dir = filepath.Join(filepath.Dir(thisFile), "..", "..")
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch)
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return os.Rename(partial, to)
}
