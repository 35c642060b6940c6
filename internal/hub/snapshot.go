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
)

// A Snapshot is a repository at one commit, so its files belong together even if
// the branch moves meanwhile. It is safe for concurrent use.
type Snapshot struct {
	client *Client
	repo   Repo
	commit string
}

// Open returns the snapshot that repo's revision stands for. It asks the Hub only
// the first time: a cached branch stays where it is until [Client.Update].
func (c *Client) Open(ctx context.Context, repo Repo) (*Snapshot, error) {
	if err := repo.check(); err != nil {
		return nil, err
	}
	if s, ok := c.cached(repo); ok {
		return s, nil
	}
	return c.Update(ctx, repo)
}

// Update is like Open, but asks the Hub where a branch or tag points now. It moves
// the cached one only after fetching the new version of each cached file, so a
// failure leaves the old snapshot in use.
func (c *Client) Update(ctx context.Context, repo Repo) (*Snapshot, error) {
	if err := repo.check(); err != nil {
		return nil, err
	}
	old, cached := c.cached(repo)
	if isCommit(repo.Revision) {
		return old, nil
	}
	if cached && c.Offline {
		return nil, fmt.Errorf("%s %s is cached, but cannot be updated while HF_HUB_OFFLINE is set", repo.kind(), repo)
	}
	commit, names, err := c.describe(ctx, repo, repo.revision())
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", repo.kind(), repo, err)
	}
	s := &Snapshot{c, repo, commit}
	for _, name := range names {
		if cached && isFile(old.path("snapshots", name)) {
			if _, err := s.File(ctx, name); err != nil {
				return nil, err
			}
		}
	}
	if err := s.saveList(names); err != nil {
		return nil, err
	}
	if err := writeFile(c.refPath(repo), strings.NewReader(commit)); err != nil {
		return nil, err
	}
	return s, nil
}

// cached returns repo's snapshot, if its commit is known without asking the Hub.
func (c *Client) cached(repo Repo) (*Snapshot, bool) {
	commit := repo.Revision
	if !isCommit(commit) {
		ref, _ := os.ReadFile(c.refPath(repo)) // a missing or damaged one is written anew
		commit = strings.TrimSpace(string(ref))
	}
	return &Snapshot{c, repo, commit}, isCommit(commit)
}

// Commit returns the hash of the snapshot's commit.
func (s *Snapshot) Commit() string { return s.commit }

// Dir returns the folder in which the fetched files lie under their own names.
func (s *Snapshot) Dir() string { return s.path("snapshots", "") }

// File returns the path of a file such as "config.json" or "data/train.parquet",
// downloading it unless it is cached. The error answers [fs.ErrNotExist] if the
// snapshot has no such file, or if the client is offline and the cache has none.
func (s *Snapshot) File(ctx context.Context, name string) (string, error) {
	if err := s.fetch(ctx, name); err != nil {
		return "", fmt.Errorf("%s of %s %s: %w", name, s.repo.kind(), s.repo, err)
	}
	return s.path("snapshots", name), nil
}

func (s *Snapshot) fetch(ctx context.Context, name string) error {
	switch {
	case !isLocalPath(name):
		return errors.New("not a path within a repository")
	case isFile(s.path("snapshots", name)):
		return nil
	case isFile(s.path(".no_exist", name)):
		return fs.ErrNotExist
	}
	if names, ok := s.savedList(); ok && rulesOut(names, name) {
		return s.markAbsent(name)
	}
	err := s.download(ctx, name)
	if refusal, ok := errors.AsType[*statusError](err); ok && refusal.status == http.StatusNotFound {
		if refusal.code == "EntryNotFound" {
			return s.markAbsent(name)
		}
		// Mirrors do not say what is missing, and their 404 may pass: the list decides.
		if names, err := s.List(ctx); err == nil && rulesOut(names, name) {
			return s.markAbsent(name)
		}
	}
	return err
}

// markAbsent records that the snapshot lacks a file, and returns the error for it.
func (s *Snapshot) markAbsent(name string) error {
	_ = writeFile(s.path(".no_exist", name), strings.NewReader("")) // a read-only cache still answers
	return fs.ErrNotExist
}

// path returns the place of a file in one of the folders that have a subfolder a commit.
func (s *Snapshot) path(folder, name string) string {
	return filepath.Join(s.client.CacheDir, s.repo.folder(), folder, s.commit, filepath.FromSlash(name))
}

func (c *Client) refPath(repo Repo) string {
	return filepath.Join(c.CacheDir, repo.folder(), "refs", filepath.FromSlash(repo.revision()))
}
