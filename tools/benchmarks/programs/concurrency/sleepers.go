package main

import (
	"fmt"
	"sync"
	"time"
)

func main() {
	results := make([]int64, 100_000)
	var group sync.WaitGroup
	for number := range results {
		group.Add(1)
		go func(number int) {
			time.Sleep(100 * time.Millisecond)
			results[number] = int64(number)
			group.Done()
		}(number)
	}
	group.Wait()
	var sum int64
	for _, result := range results {
		sum += result
	}
	fmt.Println(sum)
}
