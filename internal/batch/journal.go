package batch

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

// JournalFile is the name of the journal in its folder.
const JournalFile = "journal.jsonl"

// A Journal keeps values by key in a folder, as lines of JSON that each have a
// checksum. What Put has accepted outlives the process, however that ends. A
// crash of the machine may lose the last second's values, but damages no other.
// It is safe for concurrent use.
type Journal struct {
	file *os.File
	lock io.Closer

	putOff atomic.Bool // some work has ended with ErrLater

	frozen        bool // see Freeze
	keepsFailures bool // it is a shard's
	failures      atomic.Int64

	mu      sync.Mutex
	places  map[digest]place
	steps   map[digest][]placedStep // of the keys that are still to get a value
	spoiled []*Work
	end     int64 // of the last line
	size    int64 // of the file: blanks from end on hold disk space in reserve
	longest int64
	synced  time.Time
}

// A digest stands for a key, so that memory does not depend on the keys' length.
type digest [16]byte

func digestOf(key string) digest {
	sum := sha256.Sum256([]byte(key))
	return digest(sum[:16])
}

// A place is where a line lies in the file.
type place struct{ start, length int64 }

// An entry is a line of the journal, without its checksum.
type entry struct {
	Key   string `json:"key"`
	Value any    `json:"value"`
}

// Open opens the journal in a folder, making both if need be, and holds the
// folder's [Lock] until Close. The settings are all that decides the values, as a
// struct or map that JSON can hold. If the journal has values made with other
// settings, the error is an [ErrChanged] that names the differences.
func Open(dir string, settings any) (*Journal, error) {
	lock, err := Lock(dir)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, JournalFile), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	j := &Journal{file: file, lock: lock, places: map[digest]place{}, steps: map[digest][]placedStep{}, synced: time.Now()}
	if err = j.index(); err == nil {
		err = j.adopt(settings)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", dir, err), file.Close(), lock.Close())
	}
	return j, nil
}

// index finds the sound lines. Whatever follows the last line break was cut off,
// and is written over.
func (j *Journal) index() error {
	lines := bufio.NewReaderSize(j.file, 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if j.size += int64(len(line)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var e struct{ Key string }
		if intact(line) && json.Unmarshal(line, &e) == nil {
			j.remember(e.Key, place{j.end, int64(len(line))})
		}
		j.end = j.size
	}
}

// A line opens with the checksum of the rest of it.
const (
	sealFormat = `{"crc":"%08x",`
	sealSize   = len(`{"crc":"00000000",`)
)

func seal(rest []byte) []byte { return fmt.Appendf(nil, sealFormat, crc32.ChecksumIEEE(rest)) }

func intact(line []byte) bool {
	return len(line) > sealSize && bytes.Equal(line[:sealSize], seal(line[sealSize:]))
}

// Get decodes the latest value of a key into value, and reports whether there is one.
func (j *Journal) Get(key string, value any) (bool, error) {
	at, ok := j.find(key)
	if !ok {
		return false, nil
	}
	line := make([]byte, at.length)
	_, err := j.file.ReadAt(line, at.start)
	if err == nil {
		err = json.Unmarshal(line, &entry{Value: value})
	}
	if err != nil {
		return false, fmt.Errorf("%w: reading %q: %w", ErrJournal, key, err)
	}
	return true, nil
}

// Put keeps a value under a key, which must not be empty.
//
// The journal holds some disk space in reserve. Put fails as soon as that cannot
// be topped up, but still keeps the value in what is left of it. So a full disk
// stops a job without losing the work that was under way.
func (j *Journal) Put(key string, value any) error {
	if key == settingsKey {
		return errors.New("a key of the journal is empty")
	}
	return j.put(key, value)
}

func (j *Journal) put(key string, value any) error {
	object, err := json.Marshal(entry{key, value})
	if err != nil {
		return fmt.Errorf("%w: writing %q: %w", ErrJournal, key, err)
	}
	object = append(object, '\n')
	rest := object[len("{"):]
	if err := j.appendLine(key, append(seal(rest), rest...)); err != nil {
		return fmt.Errorf("%w: %w", ErrJournal, err)
	}
	return nil
}

// ErrJournal is wrapped by the error for a journal that cannot be read or written, as on a full disk.
var ErrJournal = errors.New("cannot use the journal")

func (j *Journal) appendLine(key string, line []byte) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if _, err := j.file.WriteAt(line, j.end); err != nil {
		return err
	}
	length := int64(len(line))
	j.remember(key, place{j.end, length})
	j.end += length
	j.size, j.longest = max(j.size, j.end), max(j.longest, length)

	if reserve := min(64*j.longest, 4<<20); j.size-j.end < reserve {
		n, err := j.file.WriteAt(bytes.Repeat([]byte{' '}, int(reserve)), j.size)
		if j.size += int64(n); err != nil {
			return err
		}
	}
	if time.Since(j.synced) < time.Second {
		return nil
	}
	defer func() { j.synced = time.Now() }()
	return j.file.Sync()
}

// Sync puts all values so far safely on disk.
func (j *Journal) Sync() error {
	if err := j.file.Sync(); err != nil {
		return fmt.Errorf("%w: %w", ErrJournal, err)
	}
	return nil
}

// Close puts the journal safely on disk, and gives up the folder.
func (j *Journal) Close() error {
	err := j.dropSpoiled()
	j.mu.Lock()
	defer j.mu.Unlock()
	return errors.Join(err, j.file.Truncate(j.end), j.file.Sync(), j.file.Close(), j.lock.Close())
}
