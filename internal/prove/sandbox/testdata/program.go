// Program does what its arguments say, as early as it can. Its status is 3 if that fails.
package main

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"
	"time"
)

func init() {
	if err := do(os.Args[1], os.Args[2:]); err != nil {
		fmt.Println(err)
		os.Exit(3)
	}
}

func do(verb string, args []string) (err error) {
	switch verb {
	case "read":
		_, err = os.ReadFile(args[0])
	case "write":
		err = os.WriteFile(args[0], []byte("changed"), 0o644)
	case "chmod":
		err = os.Chmod(args[0], 0o600)
	case "descriptor":
		fd, _ := strconv.Atoi(args[0])
		_, err = syscall.Write(fd, []byte("changed"))
	case "dial":
		_, err = net.Dial(args[0], args[1])
	case "find":
		pid, _ := strconv.Atoi(args[0])
		_, err = syscall.Getpgid(pid)
	case "chroot":
		err = syscall.Chroot(args[0])
	case "memory":
		time.Sleep(time.Second) // the limit is set just after the start
		_, err = syscall.Mmap(-1, 0, 3<<29, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	case "disk":
		err = os.WriteFile(args[0], make([]byte, 65<<20), 0o644)
		os.Remove(args[0])
	case "print":
		_, err = os.Stdout.Write(make([]byte, 4<<20))
	case "sleep":
		time.Sleep(time.Hour)
	case "user":
		fmt.Println(os.Geteuid() == 0, len(os.Environ()))
	}
	return err
}

func main() {}
