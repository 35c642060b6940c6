package batch

import (
	"bytes"
	"testing"
)

// FuzzShard checks that no shard, merged or refused, damages the journal that it is sent to.
func FuzzShard(f *testing.F) {
	const header = `"key":"","value":{"format":1,"settings":{"model":{"revision":"a"},"shots":2}}}` + "\n"
	f.Add([]byte(header+`"key":"two","value":2}`+"\n"), true)
	f.Add([]byte(header+`"key":"step 00112233445566778899aabbccddeeff","value":null}`+"\n"), true)
	f.Add([]byte(header+`"key":"","value":{"format":1,"settings":"others"}}`+"\n"), true)
	f.Add(written(f, f.TempDir(), "two"), false)
	whole := written(f, f.TempDir(), "the earlier result")
	f.Fuzz(func(t *testing.T, lines []byte, sealed bool) {
		if sealed { // a fuzzer never finds a checksum
			var all []byte
			for line := range bytes.Lines(lines) {
				all = append(append(all, seal(line)...), line...)
			}
			lines = all
		}
		dir := holding(t, whole)
		_ = Merge(dir, Each([]Shard{{Journal: lines}}))
		j := open(t, dir)
		defer j.Close()
		if found, err := j.Get("the earlier result", new(any)); !found || err != nil {
			t.Errorf("the earlier result is gone: %v", err)
		}
	})
}
