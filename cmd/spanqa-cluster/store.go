package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	"gocloud.dev/gcerrors"
	"golang.org/x/sync/errgroup"

	"github.com/spanqa/spanqa/internal/batch"
)

// A store holds all of a job that is not a number. Under the job's ID are the
// files that workers open it with, and each shard in up to three stages.
type store struct {
	name   string // without a password or a query
	bucket *blob.Bucket
}

// A stage is how far a shard has come. Each has its own object, so that a worker
// which was given up for dead can never replace results with fewer.
type stage string

const (
	asCut    stage = "cut"
	underWay stage = "partial"
	finished stage = "done"
)

const recordFormat = 1

// A record is a shard in the store.
type record struct {
	Format int
	Shard  batch.Shard
	// Bill is zero unless the attempt that wrote the record had made its last call.
	Bill bill
}

// transfers is how many objects are moved at once.
const transfers = 16

// openStore opens a folder or a bucket's URL, and makes sure that it can be written.
func openStore(ctx context.Context, address string) (_ *store, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s := &store{name: address}
	switch u, bad := url.Parse(address); {
	case !strings.Contains(address, "://"):
		s.bucket, err = openFolder(address)
	case bad != nil || u.User != nil:
		return nil, errors.New("the store's URL is malformed, or has a password: keys come from the provider's usual variables")
	case u.Scheme == fileblob.Scheme:
		s.bucket, err = openFolder(u.Host + u.Path)
	case !blob.DefaultURLMux().ValidBucketScheme(u.Scheme):
		return nil, fmt.Errorf("this build has no driver for the store %s://%s, only for folders and %q", u.Scheme, u.Host, blob.DefaultURLMux().BucketSchemes())
	default:
		s.name = u.Scheme + "://" + u.Host + u.Path
		if s.bucket, err = blob.OpenBucket(ctx, address); err == nil && strings.Trim(u.Path, "/") != "" {
			s.bucket = blob.PrefixedBucket(s.bucket, strings.Trim(u.Path, "/")+"/")
		}
	}
	if err == nil {
		probe := "probe-" + rand.Text()
		if err = s.bucket.WriteAll(ctx, probe, []byte("probe"), nil); err == nil {
			err = s.bucket.Delete(ctx, probe)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the store %s: %w", s.name, err)
	}
	return s, nil
}

// openFolder does not make the folder, since a missing one is most often a missing mount.
func openFolder(dir string) (*blob.Bucket, error) {
	return fileblob.OpenBucket(dir, &fileblob.Options{NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
}

// write makes a whole object or none.
func (s *store) write(ctx context.Context, key string, fill func(io.Writer) error) error {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	w, err := s.bucket.NewWriter(ctx, key, &blob.WriterOptions{ContentType: "application/octet-stream"})
	if err != nil {
		return s.named(err)
	}
	if err = fill(w); err != nil {
		abort()
	}
	return s.named(cmp.Or(err, w.Close()))
}

func (s *store) read(ctx context.Context, key string, use func(io.Reader) error) error {
	r, err := s.bucket.NewReader(ctx, key, nil)
	if err != nil {
		return s.named(err)
	}
	defer r.Close()
	return s.named(use(r))
}

func (s *store) named(err error) error {
	if err != nil {
		return fmt.Errorf("the store %s: %w", s.name, err)
	}
	return nil
}

// fileKey has no slash, so that removing a job leaves no empty folder behind.
func fileKey(job, name string) string { return job + "." + path.Base(name) }

func shardKey(job string, shard int, at stage) string {
	return fileKey(job, fmt.Sprintf("%06d.%s", shard, at))
}

func (s *store) put(ctx context.Context, job string, shard int, at stage, r record) error {
	r.Format = recordFormat
	return s.write(ctx, shardKey(job, shard, at), func(w io.Writer) error { return gob.NewEncoder(w).Encode(r) })
}

var errNoShard = errors.New("no such shard")

// latest returns the furthest stage that a shard has reached.
func (s *store) latest(ctx context.Context, job string, shard int) (r record, at stage, err error) {
	for _, at := range []stage{finished, underWay, asCut} {
		err := s.read(ctx, shardKey(job, shard, at), func(from io.Reader) error { return gob.NewDecoder(from).Decode(&r) })
		if err == nil && r.Format != recordFormat {
			err = s.named(fmt.Errorf("a shard has format %d, and this version reads only %d", r.Format, recordFormat))
		}
		if gcerrors.Code(err) != gcerrors.NotFound {
			return r, at, err
		}
	}
	return r, "", s.named(fmt.Errorf("%w as %d of %s: is it the store that the job was submitted to?", errNoShard, shard, job))
}

// remove deletes what it can of a job.
func (s *store) remove(ctx context.Context, t ticket) {
	var all errgroup.Group
	all.SetLimit(transfers)
	drop := func(key string) { all.Go(func() error { return s.bucket.Delete(ctx, key) }) }
	for _, name := range t.Files {
		drop(fileKey(t.Job, name))
	}
	for shard := range t.Shards {
		for _, at := range []stage{asCut, underWay, finished} {
			drop(shardKey(t.Job, shard, at))
		}
	}
	_ = all.Wait() // most shards never were at every stage
}
