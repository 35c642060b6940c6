package archive_test

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spanqa/spanqa/datasets/internal/archive"
)

func ExampleWithRandomAccess() {
	err := archive.WithRandomAccess(context.Background(), nil, strings.NewReader("PAR1 ... PAR1"), func(file *io.SectionReader) error {
		end := make([]byte, 4)
		_, err := file.ReadAt(end, file.Size()-4)
		fmt.Println(string(end))
		return err
	})
	fmt.Println(err)
	// Output:
	// PAR1
	// <nil>
}
