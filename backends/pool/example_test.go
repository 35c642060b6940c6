package pool_test

import (
	"fmt"

	"github.com/spanqa/spanqa/backends"
	"github.com/spanqa/spanqa/backends/llamacpp"
	"github.com/spanqa/spanqa/backends/pool"
)

func Example() {
	open := func(address string) backends.Driver { return llamacpp.New(address, llamacpp.Options{}) }
	client := backends.New(pool.New([]string{"gpu-1:8080", "gpu-2:8080"}, open, pool.Options{}), backends.Options{})
	defer client.Close()
	fmt.Println(client.Name())
	// Output: pool of llamacpp:http://gpu-1:8080, llamacpp:http://gpu-2:8080
}
