package hub

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
)

const (
	listFolder  = ".spanqa"      // ours alone: huggingface_hub passes over it
	listFile    = "files-v1.txt" // a name a line
	maxListSize = 64 << 20
)

// List returns the names of the snapshot's files, sorted: all, unless there are
// thousands. It asks the Hub at most once.
func (s *Snapshot) List(ctx context.Context) ([]string, error) {
	if names, ok := s.savedList(); ok {
		return names, nil
	}
	_, names, err := s.client.describe(ctx, s.repo, s.commit)
	if err != nil {
		return nil, fmt.Errorf("files of %s %s: %w", s.repo.kind(), s.repo, err)
	}
	_ = s.saveList(names) // a read-only cache still answers
	return names, nil
}

// rulesOut reports whether a list proves that there is no such file. The Hub may cut
// off a long list, so huggingface_hub trusts none of more than 1,000 names.
func rulesOut(names []string, name string) bool {
	return len(names) > 0 && len(names) <= 1000 && !slices.Contains(names, name)
}

func (s *Snapshot) savedList() ([]string, bool) {
	saved, err := os.ReadFile(s.path(listFolder, listFile))
	return strings.Split(string(saved), "\n"), err == nil && len(saved) > 0
}

func (s *Snapshot) saveList(names []string) error {
	return writeFile(s.path(listFolder, listFile), strings.NewReader(strings.Join(names, "\n")))
}

// describe asks the Hub for a revision's commit and the names of its files.
func (c *Client) describe(ctx context.Context, repo Repo, revision string) (commit string, names []string, err error) {
	path := fmt.Sprintf("/api/%ss/%s/revision/%s", repo.kind(), repo.ID, url.PathEscape(revision))
	resp, err := c.send(ctx, http.MethodGet, path, 0)
	if err != nil {
		return "", nil, err
	}
	defer resp.Body.Close()
	var info struct {
		SHA      string
		Siblings []struct{ RFilename string }
	}
	if err := json.NewDecoder(io.LimitReader(resp.Body, maxListSize)).Decode(&info); err != nil {
		return "", nil, fmt.Errorf("reading the Hub's reply: %w", err)
	}
	if !isCommit(info.SHA) {
		return "", nil, errors.New("the Hub's reply names no commit")
	}
	for _, file := range info.Siblings {
		if isLocalPath(file.RFilename) {
			names = append(names, file.RFilename)
		}
	}
	slices.Sort(names)
	return info.SHA, names, nil
}
