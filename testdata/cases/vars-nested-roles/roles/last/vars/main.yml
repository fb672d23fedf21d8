shared_var: last
