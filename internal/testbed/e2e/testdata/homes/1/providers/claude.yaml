name: Claude at work
min_interval: 10s
