package relay

import "example.com/m/write/kept/keeper"

func Use(l *keeper.Log, p string) { l.SetFile(p) }
