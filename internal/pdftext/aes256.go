package pdftext

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"regexp"
	"slices"

	"github.com/ledongthuc/pdf"
)

// withoutAES256 decrypts the streams of a file that opens with no password, as most do that only limit printing or
// copying. The library does that for the older ciphers. Every byte keeps its place, so the file's offsets hold.
func withoutAES256(file []byte) (plain []byte, err error) {
	plain = regexp.MustCompile(`/Encrypt\b`).ReplaceAll(file, []byte("/Decrypt"))
	reader, err := pdf.NewReader(bytes.NewReader(plain), int64(len(plain)))
	if err != nil {
		return nil, errDamaged
	}
	var key []byte
	if !survives(func() { key, err = fileKey(reader.Trailer().Key("Decrypt")) }) {
		return nil, errDamaged
	} else if err != nil {
		return nil, err
	}
	for _, at := range regexp.MustCompile(`(?s)\bobj\b(.*?)>>\s*stream\r?\n(.*?)endstream`).FindAllSubmatchIndex(plain, -1) {
		head, body := plain[at[2]:at[3]], plain[at[4]:at[5]]
		if own := head[max(0, bytes.LastIndex(head, []byte("endobj"))):]; !bytes.Contains(own, []byte("/XRef")) && len(body) >= 2*aes.BlockSize {
			text := decrypt(key, body[:aes.BlockSize], body[aes.BlockSize:len(body)/aes.BlockSize*aes.BlockSize])
			text = text[:len(text)-min(int(text[len(text)-1]), aes.BlockSize)]
			copy(body, append(text, bytes.Repeat([]byte(" "), len(body)-len(text))...))
		}
	}
	return plain, nil
}

func decrypt(key, iv, data []byte) []byte {
	block, _ := aes.NewCipher(key) // its length is fixed
	out := make([]byte, len(data))
	cipher.NewCBCDecrypter(block, iv).CryptBlocks(out, data)
	return out
}

// fileKey follows algorithm 2.A of ISO 32000-2, for the empty password.
func fileKey(encryption pdf.Value) ([]byte, error) {
	user, wrapped, revision := []byte(encryption.Key("U").RawString()), []byte(encryption.Key("UE").RawString()), encryption.Key("R").Int64()
	switch {
	case encryption.Key("Filter").Name() != "Standard" || revision != 5 && revision != 6 || len(user) < 48 || len(wrapped) < 32:
		return nil, errCipher
	case !bytes.Equal(hashOf(user[32:40], revision), user[:32]):
		return nil, errPassword
	}
	return decrypt(hashOf(user[40:48], revision), make([]byte, aes.BlockSize), wrapped[:32]), nil
}

// hashOf is algorithm 2.B, for the empty password.
func hashOf(salt []byte, revision int64) []byte {
	first := sha256.Sum256(salt)
	key := first[:]
	for round, done := 1, revision == 5; !done; round++ {
		block, _ := aes.NewCipher(key[:16])
		mixed, sum := slices.Repeat(key, 64), 0
		cipher.NewCBCEncrypter(block, key[16:32]).CryptBlocks(mixed, mixed)
		for _, b := range mixed[:16] {
			sum += int(b)
		}
		next := []func() hash.Hash{sha256.New, sha512.New384, sha512.New}[sum%3]()
		next.Write(mixed)
		key, done = next.Sum(nil), round >= 64 && int(mixed[len(mixed)-1]) <= round-32
	}
	return key[:32]
}
