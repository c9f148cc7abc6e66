class First:
    def __init__(self, setting, seed):
        pass

    def act(self):
        return [1, 0]

    def observe(self, ranking):
        pass
