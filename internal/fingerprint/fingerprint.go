// Package fingerprint tells one file of weights from another without reading all of it.
package fingerprint

import (
	"io"
	"os"
)

// Add writes to a hash a megabyte from all through a file. That is quick, tells one
// training from another, and is the same for a copy.
func Add(hash io.Writer, path string) error {
	const samples, sampleSize = 256, 4 << 10
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	for i := int64(0); i <= samples && err == nil; i++ {
		_, err = io.Copy(hash, io.NewSectionReader(file, max(size-sampleSize, 0)*i/samples, sampleSize))
	}
	return err
}
