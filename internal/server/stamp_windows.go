package server

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// changeTime returns when a file's content or attributes last changed, or 0.
func changeTime(name string) int64 {
	wide, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return 0
	}
	// Unlike os.Open, this does not keep another program from replacing the file.
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	file, err := windows.CreateFile(wide, windows.FILE_READ_ATTRIBUTES, shareAll, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return 0
	}
	defer windows.CloseHandle(file)
	var basic struct{ created, accessed, written, changed, attributes int64 } // FILE_BASIC_INFO
	if windows.GetFileInformationByHandleEx(file, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))) != nil {
		return 0
	}
	return basic.changed
}
