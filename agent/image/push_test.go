package image

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestARepositoryMustNameItsRegistry(t *testing.T) {
	for text, good := range map[string]bool{"r.example/a/b": true, "localhost:5000/agent": true, "agent": false, "team/agent": false, "r.example/agent:1": false, "": false} {
		if _, err := Repository(text); (err == nil) != good {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestLoginLendsOneRegistry(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("DOCKER_CONFIG", dir)
	config := `{"auths": {"a.example": {"username": "u", "password": "mine"}, "b.example": {"username": "u", "password": "other"}}}`
	if err := os.WriteFile(filepath.Join(dir, "config.json"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	if login, err := Login(t.Context(), "a.example/agent:1"); err != nil || !strings.Contains(string(login), "mine") || strings.Contains(string(login), "other") {
		t.Errorf("got %s: %v", login, err)
	}
	if _, err := Login(t.Context(), "c.example/agent"); err == nil || !strings.Contains(err.Error(), "docker login c.example") {
		t.Errorf("with no login: %v", err)
	}
}
