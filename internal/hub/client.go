// Package hub fetches files from the Hugging Face Hub into the cache that
// Python's huggingface_hub keeps, so that each finds what the other fetched.
//
// A file is checked against its checksum and appears whole or not at all, however
// many processes want it. What is cached is used without touching the network.
package hub

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Client reads from one Hub into one cache. Set its fields before first use;
// from then on it is safe for concurrent use.
type Client struct {
	Endpoint string // such as https://huggingface.co
	Token    string // sent to Endpoint's host alone; may be empty
	CacheDir string
	Offline  bool // use the cache alone

	// Progress, if set, is called as a file downloads: first with done 0, and on
	// success last with done equal to total. Total is -1 while it is unknown.
	// Cached files cause no call.
	Progress func(name string, done, total int64)

	// StallTimeout is how long the server may send nothing. Zero means a minute.
	StallTimeout time.Duration
}

// FromEnv returns a client set up by the variables that huggingface_hub reads:
// HF_HOME, HF_HUB_CACHE, HF_ENDPOINT, HF_HUB_OFFLINE, HF_HUB_DOWNLOAD_TIMEOUT,
// and HF_TOKEN or else the token that `hf auth login` saved, unless
// HF_HUB_DISABLE_IMPLICIT_TOKEN forbids sending one.
func FromEnv() (*Client, error) {
	home := envPath("HF_HOME")
	if home == "" {
		if caches := cmp.Or(envPath("XDG_CACHE_HOME"), expandHome("~/.cache")); caches != "" {
			home = filepath.Join(caches, "huggingface")
		}
	}
	cache, tokenFile := cmp.Or(envPath("HF_HUB_CACHE"), envPath("HUGGINGFACE_HUB_CACHE")), envPath("HF_TOKEN_PATH")
	if home != "" {
		cache = cmp.Or(cache, filepath.Join(home, "hub"))
		tokenFile = cmp.Or(tokenFile, filepath.Join(home, "token"))
	}
	if cache == "" {
		return nil, errors.New("no home folder to keep downloads in: set HF_HOME")
	}
	token := strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN")))
	if isTrue(os.Getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		token = ""
	} else if token == "" {
		saved, _ := os.ReadFile(tokenFile) // public repositories need none
		token = strings.TrimSpace(string(saved))
	}
	timeout, _ := time.ParseDuration(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT") + "s") // zero unless a number
	return &Client{
		Endpoint:     cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"),
		Token:        token,
		CacheDir:     cache,
		Offline:      isTrue(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE"))),
		StallTimeout: max(timeout, 0),
	}, nil
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(value))
}

// envPath returns the path in a variable, with the variables in it that are set replaced.
func envPath(name string) string {
	return os.Expand(expandHome(os.Getenv(name)), func(inner string) string { return cmp.Or(os.Getenv(inner), "$"+inner) })
}

// expandHome replaces a leading ~ with the home folder. It returns "" if there is none.
func expandHome(path string) string {
	if path != "~" && !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, path[1:])
}
