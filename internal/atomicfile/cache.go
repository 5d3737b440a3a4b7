package atomicfile

import (
	"os"
	"sync"
)

// Cache keeps what was made of a file until the file is replaced. It is safe for concurrent use.
type Cache[T any] struct {
	mu    sync.Mutex
	file  os.FileInfo
	value T
}

// Get returns what load makes of the file, which load must also handle being absent.
func (c *Cache[T]) Get(path string, load func() (T, error)) (T, error) {
	now, err := os.Stat(path)
	if err != nil {
		return load()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.file != nil && os.SameFile(c.file, now) && c.file.ModTime().Equal(now.ModTime()) && c.file.Size() == now.Size() {
		return c.value, nil
	}
	value, err := load()
	if err == nil {
		c.file, c.value = now, value
	}
	return value, err
}
