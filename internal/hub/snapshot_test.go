package hub

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// read opens repo and returns the content of one file.
func read(t *testing.T, c *Client, repo Repo, name string) (string, error) {
	s, err := c.Open(t.Context(), repo)
	if err != nil {
		return "", err
	}
	path, err := s.File(t.Context(), name)
	if err != nil {
		return "", err
	}
	content, err := os.ReadFile(path)
	return string(content), err
}

func wantContent(t *testing.T, c *Client, repo Repo, name, want string) {
	t.Helper()
	if got, err := read(t, c, repo, name); err != nil || got != want {
		t.Errorf("%s of %v = %.20q, %v; want %.20q", name, repo, got, err, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got error %v, want one with %q", err, want)
	}
	if strings.Contains(err.Error(), testToken) || strings.Contains(err.Error(), "signature") {
		t.Errorf("the error holds a secret: %v", err)
	}
}

func filesBelow(dir string) (names []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, path)
		}
		return nil
	})
	return names
}

func TestLayout(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the layout without symbolic links has its own test")
	}
	_, c := newFakeHub(t)
	wantContent(t, c, testRepo, "config.json", "one")
	_, _ = read(t, c, testRepo, "absent.txt")
	const hash = "43dd47ea691c90a5fa7827892c70241913351963" // printf one | git hash-object --stdin
	want := []string{
		".locks/models--acme--reader/" + hash + ".lock",
		"models--acme--reader/.no_exist/" + commit1 + "/absent.txt",
		"models--acme--reader/.spanqa/" + commit1 + "/files-v1.txt",
		"models--acme--reader/blobs/" + hash,
		"models--acme--reader/refs/main",
		"models--acme--reader/snapshots/" + commit1 + "/config.json",
	}
	if diff := cmp.Diff(want, filesBelow(c.CacheDir)); diff != "" {
		t.Error(diff)
	}
	if target, _ := os.Readlink(filepath.Join(c.CacheDir, want[5])); target != "../../blobs/"+hash {
		t.Errorf("the snapshot links to %q", target)
	}
}

func TestCachedNeedsNoNetwork(t *testing.T) {
	for _, repo := range []Repo{testRepo, {Dataset, "acme/reader", ""}, {Model, "acme/reader", commit1}} {
		h, c := newFakeHub(t)
		use := func() {
			for name, content := range h.files[commit1] {
				wantContent(t, c, repo, name, content)
			}
			if _, err := read(t, c, repo, "absent.txt"); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("an absent file gives %v", err)
			}
			s, _ := c.Open(t.Context(), repo)
			names, err := s.List(t.Context())
			if diff := cmp.Diff([]string{"config.json", "data/a #1?.txt", "weights.bin"}, names); diff != "" {
				t.Error(err, diff)
			}
		}
		use()
		before := h.count("")
		use()
		c.Offline = true
		use()
		if n := h.count("") - before; n != 0 {
			t.Errorf("%v: %d requests once cached", repo, n)
		}
		if got := h.count("GET /datasets/") > 0; got != (repo.Kind == Dataset) {
			t.Errorf("%v: asked for a data set: %v", repo, got)
		}
	}
}

func TestOfflineAndNotCached(t *testing.T) {
	h, c := newFakeHub(t)
	c.Offline = true
	_, err := read(t, c, testRepo, "config.json")
	wantError(t, err, "HF_HUB_OFFLINE")
	if h.count("") != 0 {
		t.Error("an offline client made a request")
	}
}

func TestRevisions(t *testing.T) {
	h, c := newFakeHub(t)
	wantContent(t, c, Repo{ID: "acme/reader", Revision: "refs/pr/2"}, "config.json", "two")
	wantContent(t, c, testRepo, "weights.bin", h.files[commit1]["weights.bin"])
	h.set(func() { h.refs["main"] = commit2 })
	wantContent(t, c, testRepo, "config.json", "one") // stays with the weights

	h.onStorage(func(w http.ResponseWriter, _ *http.Request) bool { refuse(w, 503, ""); return true })
	_, err := c.Update(t.Context(), testRepo)
	wantError(t, err, "HTTP 503")
	wantContent(t, c, testRepo, "config.json", "one")

	h.set(func() { h.intercept = nil })
	if s, err := c.Update(t.Context(), testRepo); err != nil || s.Commit() != commit2 {
		t.Fatal(s, err)
	}
	c.Offline = true
	wantContent(t, c, testRepo, "weights.bin", "new weights")
}

func TestALongListMayLackAFile(t *testing.T) {
	h, c := newFakeHub(t)
	h.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.URL.Path, "/api/") {
			return false
		}
		_, _ = w.Write([]byte(`{"sha":"` + commit1 + `","siblings":[` + strings.Repeat(`{"rfilename":"a"},`, 1000) + `{"rfilename":"b"}]}`))
		return true
	}
	wantContent(t, c, testRepo, "config.json", "one")
}

func TestMirrorsNotFound(t *testing.T) {
	h, c := newFakeHub(t)
	pinned := Repo{ID: "acme/reader", Revision: commit1}
	h.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodHead {
			w.WriteHeader(http.StatusNotFound)
		}
		return r.Method == http.MethodHead
	}
	for name, absent := range map[string]bool{"absent.txt": true, "config.json": false} {
		if _, err := read(t, c, pinned, name); err == nil || errors.Is(err, fs.ErrNotExist) != absent {
			t.Errorf("%s: %v", name, err)
		}
	}
	h.set(func() { h.intercept = nil })
	wantContent(t, c, pinned, "config.json", "one")
}

func TestNamesStayInTheCache(t *testing.T) {
	h, c := newFakeHub(t)
	for _, spec := range []string{"", "..", "../x", "a/..", "a/b/c", "/a", "a/", `a\b`, "a--b/c", "a/b?x", "a b", "a/b@", "a/b@../../x", "a/b@/x", `a/b@..\x`, "a/b@."} {
		if _, err := ParseRepo(Model, spec); err == nil {
			t.Errorf("ParseRepo accepts %q", spec)
		}
	}
	for _, repo := range []Repo{{ID: "../x"}, {Kind: "../x", ID: "a/b"}} {
		if _, err := c.Open(t.Context(), repo); err == nil {
			t.Errorf("Open accepts %#v", repo)
		}
	}
	for _, name := range []string{"", ".", "../x", "/x", "a/../../x", `..\x`, "a\x00"} {
		_, err := read(t, c, Repo{ID: "acme/reader", Revision: commit1}, name)
		wantError(t, err, "not a path")
	}
	if h.count("") != 0 || filesBelow(c.CacheDir) != nil {
		t.Errorf("requests %v, files %v", h.requests, filesBelow(c.CacheDir))
	}

	h.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("ETag", `"../../x"`)
		_, _ = w.Write([]byte(`{"sha": "../../x"}`))
		return true
	}
	_, err := c.Open(t.Context(), testRepo)
	wantError(t, err, "names no commit")
	_, err = read(t, c, Repo{ID: "acme/reader", Revision: commit1}, "config.json")
	wantError(t, err, "no checksum")
}

func TestFromEnv(t *testing.T) {
	home := t.TempDir()
	if err := writeFile(filepath.Join(home, "hf", "token"), strings.NewReader("saved\n")); err != nil {
		t.Fatal(err)
	}
	const hub = "https://huggingface.co"
	for _, test := range []struct {
		env  map[string]string
		want Client
	}{
		{nil, Client{Endpoint: hub, CacheDir: filepath.Join(home, ".cache", "huggingface", "hub")}},
		{map[string]string{"XDG_CACHE_HOME": home}, Client{Endpoint: hub, CacheDir: filepath.Join(home, "huggingface", "hub")}},
		{map[string]string{"HF_HOME": "~/hf"}, Client{Endpoint: hub, CacheDir: filepath.Join(home, "hf", "hub"), Token: "saved"}},
		{map[string]string{"HF_HOME": "${HOME}/hf", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}, Client{Endpoint: hub, CacheDir: filepath.Join(home, "hf", "hub")}},
		{map[string]string{"HF_HUB_CACHE": "c", "HUGGING_FACE_HUB_TOKEN": "old", "TRANSFORMERS_OFFLINE": "1"}, Client{Endpoint: hub, CacheDir: "c", Token: "old", Offline: true}},
		{
			map[string]string{"HF_HOME": "~/hf", "HF_HUB_CACHE": "c", "HF_TOKEN": " set\r\n", "HF_ENDPOINT": "http://localhost", "HF_HUB_OFFLINE": "True", "HF_HUB_DOWNLOAD_TIMEOUT": "2"},
			Client{Endpoint: "http://localhost", CacheDir: "c", Token: "set", Offline: true, StallTimeout: 2e9},
		},
	} {
		for name := range strings.FieldsSeq("XDG_CACHE_HOME HF_HOME HF_HUB_CACHE HUGGINGFACE_HUB_CACHE HF_TOKEN HF_TOKEN_PATH HF_ENDPOINT HF_HUB_OFFLINE " +
			"HF_HUB_DOWNLOAD_TIMEOUT HF_HUB_DISABLE_IMPLICIT_TOKEN HUGGING_FACE_HUB_TOKEN TRANSFORMERS_OFFLINE") {
			t.Setenv(name, test.env[name])
		}
		t.Setenv("HOME", home)
		t.Setenv("USERPROFILE", home)
		got, err := FromEnv()
		if diff := cmp.Diff(&test.want, got); diff != "" {
			t.Error(test.env, err, diff)
		}
	}
}
