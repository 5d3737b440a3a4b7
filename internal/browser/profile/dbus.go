package profile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
)

// busNames lists the services that run on a D-Bus session bus or that it can start.
// It speaks only to the bus itself, so it starts no keyring and raises no prompt.
func busNames(address string) ([]string, error) {
	conn, err := dialBus(address)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close() }()
	if err := conn.SetDeadline(time.Now().Add(3 * time.Second)); err != nil {
		return nil, err
	}
	if _, err := fmt.Fprintf(conn, "\x00AUTH EXTERNAL %x\r\n", strconv.Itoa(os.Getuid())); err != nil {
		return nil, err
	}
	r := bufio.NewReader(conn)
	if line, _ := r.ReadSlice('\n'); !bytes.HasPrefix(line, []byte("OK ")) {
		return nil, errors.New("the session bus refused us")
	}
	request := []byte("BEGIN\r\n")
	for i, method := range []string{"Hello", "ListNames", "ListActivatableNames"} {
		request = append(request, busCall(uint32(i+1), method)...)
	}
	if _, err := conn.Write(request); err != nil {
		return nil, err
	}
	var names []string
	for i := range 3 {
		body, order, err := busReply(r)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			names = append(names, busStrings(body, order)...)
		}
	}
	return names, nil
}

func dialBus(address string) (net.Conn, error) {
	for one := range strings.SplitSeq(address, ";") {
		pairs, ok := strings.CutPrefix(one, "unix:")
		if !ok {
			continue
		}
		for pair := range strings.SplitSeq(pairs, ",") {
			key, value, _ := strings.Cut(pair, "=")
			socket, err := url.PathUnescape(value)
			if err != nil || key != "path" && key != "abstract" {
				continue
			}
			if key == "abstract" {
				socket = "@" + socket
			}
			if conn, err := net.DialTimeout("unix", socket, time.Second); err == nil {
				return conn, nil
			}
		}
	}
	return nil, fmt.Errorf("no session bus at %q", address)
}

// busCall encodes a call, without arguments, to the bus itself.
func busCall(serial uint32, method string) []byte {
	le := binary.LittleEndian
	var fields []byte
	pad := func() { fields = append(fields, make([]byte, -len(fields)&7)...) }
	field := func(code, signature byte, value string) {
		pad()
		fields = le.AppendUint32(append(fields, code, 1, signature, 0), uint32(len(value)))
		fields = append(append(fields, value...), 0)
	}
	field(1, 'o', "/org/freedesktop/DBus") // path
	field(2, 's', "org.freedesktop.DBus")  // interface
	field(3, 's', method)
	field(6, 's', "org.freedesktop.DBus") // destination
	header := le.AppendUint32(le.AppendUint32([]byte{'l', 1, 0, 1, 0, 0, 0, 0}, serial), uint32(len(fields)))
	pad()
	return append(header, fields...)
}

// busReply returns the body of the next reply, passing over signals.
func busReply(r io.Reader) ([]byte, binary.ByteOrder, error) {
	const methodReturn, failure, limit = 2, 3, 1 << 20
	for {
		var header [16]byte
		if _, err := io.ReadFull(r, header[:]); err != nil {
			return nil, nil, err
		}
		var order binary.ByteOrder = binary.LittleEndian
		if header[0] == 'B' {
			order = binary.BigEndian
		}
		bodySize, fieldsSize := order.Uint32(header[4:]), order.Uint32(header[12:])
		if header[1] == failure || bodySize > limit || fieldsSize > limit {
			return nil, nil, errors.New("the session bus gave no usable reply")
		}
		bodyStart := (fieldsSize + 7) &^ 7
		rest := make([]byte, bodyStart+bodySize)
		if _, err := io.ReadFull(r, rest); err != nil {
			return nil, nil, err
		}
		if header[1] == methodReturn {
			return rest[bodyStart:], order, nil
		}
	}
}

// busStrings decodes a body that is one array of strings.
func busStrings(body []byte, order binary.ByteOrder) []string {
	var list []string
	for at := 4; at+4 <= len(body); {
		size := order.Uint32(body[at:])
		at += 4
		if size > uint32(len(body)-at) {
			break
		}
		list = append(list, string(body[at:at+int(size)]))
		at = (at + int(size) + 1 + 3) &^ 3
	}
	return list
}
