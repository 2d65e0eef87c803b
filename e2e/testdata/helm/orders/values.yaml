mode: drain
password: ""
