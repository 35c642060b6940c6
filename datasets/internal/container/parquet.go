package container

import (
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/spanqa/spanqa/datasets/internal/archive"
	"github.com/spanqa/spanqa/datasets/internal/record"
	"github.com/spanqa/spanqa/internal/charset"
)

func (r *Reader) readParquet(content *io.SectionReader) error {
	var root node
	file, err := archive.Shielded("Parquet", func() (*parquet.File, error) {
		file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10))
		if err == nil {
			root = r.newNode(file.Root())
		}
		return file, err
	})
	if err != nil {
		return err
	}
	if err := checkSizes(file.Metadata(), content.Size()); err != nil {
		return err
	}
	for _, column := range file.Metadata().Schema {
		if !utf8.ValidString(column.Name) {
			return fmt.Errorf("%w: the name of the column %q is not UTF-8 text", charset.ErrUndecodable, column.Name)
		}
	}
	a := assembler{columns: make([][]parquet.Value, root.end), last: make([]string, root.end), note: r.Note}
	batch := make([]parquet.Row, 64)
	line := 0
	for _, group := range file.RowGroups() {
		err := eachParquetRow(group, batch, func(row parquet.Row) error {
			line++
			v, err := archive.Shielded("Parquet", func() (record.Value, error) { return a.assemble(&root, row), nil })
			if err != nil {
				return record.AtLine(line, err)
			}
			if archive.OverInflated(content.Size(), a.bytes/parquetAllowance) {
				return archive.ErrInflation
			}
			if a.err != nil {
				return r.Emit(Record{Line: line, Err: a.err})
			}
			v.Line = int32(line)
			return r.flatten(&v, nil, true)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// parquetAllowance is how much further than an archive a Parquet file may inflate: it stores a repeated context once.
const parquetAllowance = 8

// checkSizes refuses a file by what it says of itself, before any page is unpacked.
func checkSizes(file *format.FileMetaData, size int64) error {
	for _, group := range file.RowGroups {
		for _, column := range group.Columns {
			if archive.OverInflated(size, max(column.MetaData.TotalUncompressedSize, column.MetaData.NumValues)) {
				return archive.ErrInflation
			}
			if column.MetaData.NumValues/record.MaxValues > group.NumRows {
				return record.ErrTooLarge
			}
		}
	}
	return nil
}

func eachParquetRow(group parquet.RowGroup, batch []parquet.Row, use func(parquet.Row) error) error {
	rows, err := archive.Shielded("Parquet", func() (parquet.Rows, error) { return group.Rows(), nil })
	if err != nil {
		return err
	}
	defer rows.Close()
	for read := int64(0); read < group.NumRows(); {
		n, err := archive.Shielded("Parquet", func() (int, error) {
			n, err := rows.ReadRows(batch)
			if errors.Is(err, io.EOF) {
				err = nil
			}
			return n, err
		})
		if err != nil {
			return err
		}
		if n == 0 {
			return archive.Damaged("Parquet", "rows are missing")
		}
		for _, row := range batch[:n] {
			if err := use(row); err != nil {
				return err
			}
		}
		read += int64(n)
	}
	return nil
}
