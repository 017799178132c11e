package main

import "fmt"

func main() {
	ping, pong := make(chan int32, 1), make(chan int32, 1)
	go func() {
		for ball := range ping {
			pong <- ball + 1
		}
	}()
	var ball int32
	for i := 0; i < 1_000_000; i++ {
		ping <- ball
		ball = <-pong
	}
	fmt.Println(ball)
}
