about: OpenCV's PCACompute2, PCAProject, PCABackProject and meanStdDev
function: opencv.py:pca
modules: [cv2]
extra: opencv
conventions: [cov-divisor-n, std-divisor-n]
