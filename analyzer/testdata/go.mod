module example.com/m

go 1.25

require example.com/dep v1.0.0

replace example.com/dep => ./required/_module
