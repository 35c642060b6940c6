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
// files that workers open it with, and each shard in each of its stages.
type store struct {
	name   string // without a password or a query
	bucket *blob.Bucket
}

// A stage is how far a shard has come. Each has its own object, so that a worker
// which was given up for dead can never replace results with fewer.
type stage string

const (
	asCut    stage = "cut"
	finished stage = "done"
)

// underWay is the stage in which a shard is saved after it has been taken over so many times.
func underWay(takeovers int) stage { return stage(fmt.Sprint("partial", takeovers)) }

const recordFormat = 1

// A record is a shard in the store.
type record struct {
	Format int
	Shard  batch.Shard
	// Bill is zero unless the attempt that wrote the record had made its last call.
	Bill bill
	// Takeovers numbers the stage [underWay] that the record is in, or goes on in.
	Takeovers int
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

// get returns a shard as it is at a stage, and whether it has been there.
func (s *store) get(ctx context.Context, job string, shard int, at stage) (r record, found bool, err error) {
	err = s.read(ctx, shardKey(job, shard, at), func(from io.Reader) error { return gob.NewDecoder(from).Decode(&r) })
	switch {
	case gcerrors.Code(err) == gcerrors.NotFound:
		return r, false, nil
	case err == nil && r.Format != recordFormat:
		err = s.named(fmt.Errorf("a shard has format %d, and this version reads only %d", r.Format, recordFormat))
	}
	return r, err == nil, err
}

// latest returns the furthest stage that a shard has reached.
func (s *store) latest(ctx context.Context, job string, shard int) (record, stage, error) {
	if r, found, err := s.get(ctx, job, shard, finished); found || err != nil {
		return r, finished, err
	}
	takeovers := 0
	for ; ; takeovers++ { // only the first worker may have saved nothing
		if taken, err := s.bucket.Exists(ctx, shardKey(job, shard, underWay(takeovers+1))); err != nil {
			return record{}, "", s.named(err)
		} else if !taken {
			break
		}
	}
	for _, at := range []stage{underWay(takeovers), asCut} {
		if r, found, err := s.get(ctx, job, shard, at); found || err != nil {
			return r, at, err
		}
	}
	return record{}, "", s.named(fmt.Errorf("%w as %d of %s: is it the store that the job was submitted to?", errNoShard, shard, job))
}

// takeOver moves a shard to a stage of its own, where no earlier worker writes.
func (s *store) takeOver(ctx context.Context, job string, shard int, r record) (record, error) {
	r.Takeovers++
	return r, s.put(ctx, job, shard, underWay(r.Takeovers), r)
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
		for _, at := range []stage{asCut, underWay(0), finished} {
			drop(shardKey(t.Job, shard, at))
		}
		all.Go(func() (err error) {
			for takeovers := 1; err == nil; takeovers++ {
				err = s.bucket.Delete(ctx, shardKey(t.Job, shard, underWay(takeovers)))
			}
			return err
		})
	}
	_ = all.Wait() // most shards never were at every stage
}
