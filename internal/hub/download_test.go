package hub

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestTokenStaysOnTheHub(t *testing.T) {
	h, c := newFakeHub(t)
	h.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasPrefix(r.URL.Path, "/storage/") && r.Header.Get("Authorization") != "Bearer "+testToken {
			refuse(w, http.StatusUnauthorized, "")
			return true
		}
		if renamed := strings.Replace(r.URL.Path, "/old/", "/acme/", 1); renamed != r.URL.Path {
			http.Redirect(w, r, renamed, http.StatusTemporaryRedirect)
			return true
		}
		return false
	}
	wantContent(t, c, Repo{ID: "old/reader"}, "weights.bin", h.files[commit1]["weights.bin"])
	if h.leaked {
		t.Error("the token followed a redirect to another host")
	}
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct {
		status     int
		code, want string
	}{
		{401, "RepoNotFound", "no such repository"},
		{403, "GatedRepo", "accept the terms"},
		{403, "", "denied"},
		{404, "RepoNotFound", "check the spelling"},
		{404, "RevisionNotFound", "no such branch"},
		{429, "", "too many requests"},
		{500, testToken, "HTTP 500"},
	} {
		h, c := newFakeHub(t)
		h.intercept = func(w http.ResponseWriter, _ *http.Request) bool { refuse(w, test.status, test.code); return true }
		for _, repo := range []Repo{testRepo, {ID: "acme/reader", Revision: commit1}} {
			_, err := read(t, c, repo, "config.json")
			wantError(t, err, test.want)
			wantError(t, err, "acme/reader")
			if errors.Is(err, fs.ErrNotExist) || filesBelow(c.CacheDir) != nil {
				t.Errorf("%v passes for a missing file, or left %v", err, filesBelow(c.CacheDir))
			}
		}
	}
}

func TestARefusalMayPass(t *testing.T) {
	for limit, wantRequests := range map[string]int{`"api";r=9;t=300`: 3, `"api"; r=0; t=300`: 1} {
		h, c := newFakeHub(t)
		h.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			if h.count("") > 2 {
				return false
			}
			w.Header().Set("RateLimit", limit)
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		}
		if _, err := c.Open(t.Context(), testRepo); h.count("") != wantRequests || (err == nil) != (wantRequests > 1) {
			t.Errorf("%s: got %v after %d requests", limit, err, h.count(""))
		}
	}
}

func TestNoNetwork(t *testing.T) {
	h, c := newFakeHub(t)
	h.storage.Close()
	_, err := read(t, c, testRepo, "weights.bin")
	wantError(t, err, "cannot reach")
	h.Close()
	_, err = read(t, c, Repo{ID: "acme/other"}, "config.json")
	wantError(t, err, "cannot reach")
}

func TestFailedDownloadLeavesNothing(t *testing.T) {
	for want, serve := range map[string]http.HandlerFunc{
		"damaged":   func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 160_000)) },
		"announced": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 1<<20)) },
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "160000")
			_, _ = w.Write([]byte("wei"))
		},
		"sent nothing for": func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write([]byte("wei"))
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		},
	} {
		h, c := newFakeHub(t)
		if want == "sent nothing for" {
			c.StallTimeout = 500 * time.Millisecond
		}
		h.onStorage(func(w http.ResponseWriter, r *http.Request) bool { serve(w, r); return true })
		_, err := read(t, c, testRepo, "weights.bin")
		wantError(t, err, want)
		for _, folder := range []string{"blobs", "snapshots"} {
			if left := filesBelow(filepath.Join(c.CacheDir, testRepo.folder(), folder)); left != nil {
				t.Errorf("%s: left %v", want, left)
			}
		}
		h.set(func() { h.intercept = nil })
		c.StallTimeout = 0
		wantContent(t, c, testRepo, "weights.bin", h.files[commit1]["weights.bin"])
	}
}

func TestResumeAndProgress(t *testing.T) {
	h, c := newFakeHub(t)
	weights := h.files[commit1]["weights.bin"]
	h.onStorage(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Range") == "bytes=1000-" {
			return false
		}
		w.Header().Set("Content-Length", "160000")
		_, _ = w.Write([]byte(weights[:1000]))
		return true
	})
	var steps []int64
	c.Progress = func(name string, done, total int64) {
		if name != "weights.bin" || total != 160000 || len(steps) > 0 && done < steps[len(steps)-1] {
			t.Errorf("Progress(%q, %d, %d) after %v", name, done, total, steps)
		}
		steps = append(steps, done)
	}
	wantContent(t, c, testRepo, "weights.bin", weights)
	if len(steps) < 3 || steps[0] != 0 || steps[len(steps)-1] != 160000 {
		t.Errorf("progress went %v", steps)
	}
}

func init() { firstPause = time.Millisecond }

func TestAFlakyConnectionLosesNothing(t *testing.T) {
	h, c := newFakeHub(t)
	weights := h.files[commit1]["weights.bin"]
	var requests atomic.Int32
	h.onStorage(func(w http.ResponseWriter, r *http.Request) bool {
		from := 0
		_, _ = fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-", &from)
		if requests.Add(1)%3 != 1 { // it takes a while to come back
			refuse(w, http.StatusBadGateway, "")
			return true
		}
		w.WriteHeader(http.StatusPartialContent)
		_, _ = w.Write([]byte(weights[from : from+len(weights)/10])) // and ends as if that were all
		return true
	})
	wantContent(t, c, testRepo, "weights.bin", weights)
}

func TestUpdateOfflineSaysWhyItCannot(t *testing.T) {
	_, c := newFakeHub(t)
	wantContent(t, c, testRepo, "config.json", "one")
	c.Offline = true
	_, err := c.Update(t.Context(), testRepo)
	wantError(t, err, "cannot be updated")
}

func TestCancel(t *testing.T) {
	_, c := newFakeHub(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c.Progress = func(string, int64, int64) { cancel() }
	s, _ := c.Open(ctx, testRepo)
	if _, err := s.File(ctx, "weights.bin"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestManyClientsDownloadOnce(t *testing.T) {
	for name, link := range map[string]func(string, string) error{
		"with symbolic links": os.Symlink,
		"without":             func(string, string) error { return errors.ErrUnsupported },
	} {
		t.Run(name, func(t *testing.T) {
			symlink = link
			defer func() { symlink = os.Symlink }()
			h, c := newFakeHub(t)
			var all sync.WaitGroup
			for range 6 {
				own := *c
				all.Go(func() { wantContent(t, &own, testRepo, "weights.bin", h.files[commit1]["weights.bin"]) })
			}
			all.Wait()
			if n := h.count("GET /storage/"); n != 1 {
				t.Errorf("%d downloads", n)
			}
		})
	}
}

func TestRepairsADamagedCache(t *testing.T) {
	_, c := newFakeHub(t)
	wantContent(t, c, testRepo, "config.json", "one")
	blobs := filepath.Join(c.CacheDir, testRepo.folder(), "blobs")
	for _, name := range filesBelow(blobs) {
		if err := os.Rename(filepath.Join(blobs, name), filepath.Join(blobs, name+".killed.incomplete")); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(c.refPath(testRepo), []byte("../.."), 0o666); err != nil {
		t.Fatal(err)
	}
	wantContent(t, c, testRepo, "config.json", "one")
	if left := filesBelow(blobs); len(left) > 1 {
		t.Errorf("blobs: %v", left)
	}
}
