package devtools

import (
	"encoding/base64"

	"github.com/go-rod/rod/lib/proto"
)

// ReadStream reads one of the browser's streams and closes it. It stops once it has more than limit bytes.
func ReadStream(c proto.Client, stream proto.IOStreamHandle, limit int) (data []byte, err error) {
	defer func() { _ = proto.IOClose{Handle: stream}.Call(c) }()
	for size := 512 << 10; len(data) <= limit; { // some gateways refuse a message of 1 MB
		part, err := proto.IORead{Handle: stream, Size: &size}.Call(c)
		if err != nil {
			return nil, err
		}
		if !part.Base64Encoded {
			data = append(data, part.Data...)
		} else if data, err = base64.StdEncoding.AppendDecode(data, []byte(part.Data)); err != nil {
			return nil, err
		}
		if part.EOF {
			break
		}
	}
	return data, nil
}
