package main

import (
	"fmt"
	"io"
	"net"
)

const message = 64

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func echo(peer net.Conn) {
	buffer := make([]byte, message)
	for {
		count, err := peer.Read(buffer)
		if err != nil {
			return
		}
		must(peer.Write(buffer[:count]))
	}
}

func talk(address string, counts chan int) {
	server, buffer, received := must(net.Dial("tcp", address)), make([]byte, message), 0
	for round := 0; round < 2000; round++ {
		must(server.Write(buffer))
		received += must(io.ReadFull(server, buffer))
	}
	counts <- received
}

func main() {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		for {
			go echo(must(listener.Accept()))
		}
	}()
	counts, sum := make(chan int), 0
	for i := 0; i < 16; i++ {
		go talk(listener.Addr().String(), counts)
	}
	for i := 0; i < 16; i++ {
		sum += <-counts
	}
	fmt.Println(sum)
}
